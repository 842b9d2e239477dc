import json

import numpy as np
import pytest

import mlgo
from mlgo._models.shapes import model_rows

onnx = pytest.importorskip("onnx", reason="the onnx extra is not installed")


@pytest.fixture
def model(tmp_path):
    def save(inputs, body, declared=None):
        header = '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1, "custom": 1]>'
        text = f"{header} graph ({inputs}) => (float[] y) {{ {body} }}"
        proto = onnx.parser.parse_model(text.replace("ort.", "com.microsoft."))
        for name, size in (declared or {}).items():
            value = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, size)
            proto.graph.value_info.append(value)
        onnx.save(proto, tmp_path / "model.onnx")
        return tmp_path / "model.onnx"

    return save


@pytest.mark.parametrize(
    ("a", "b", "operator", "expected"),
    [
        ("5,7", "7,3", "MatMul", (5, 3, 7, 1)),
        ("2,4,5,7", "7,3", "MatMul", (40, 3, 7, 1)),
        ("2,4,5,7", "4,7,3", "MatMul", (5, 3, 7, 8)),
        ("7", "7,3", "MatMul", (1, 3, 7, 1)),
        ("5,7", "7", "MatMul", (5, 1, 7, 1)),
        ("7,5", "3,7", "Gemm<transA=1, transB=1>", (5, 3, 7, 1)),
        ("1,3,224,224", "64,3,7,7", "Conv<strides=[2,2], pads=[3,3,3,3]>", (12544, 64, 147, 1)),
        ("2,8,10", "6,4,3", "Conv<group=2, dilations=[2]>", (12, 3, 12, 2)),
        ("2,7,5", "2,3,7", "ort.FusedMatMul<transA=1, transB=1>", (5, 3, 7, 2)),
        ("5,2,7", "2,7,3", "ort.FusedMatMul<transBatchA=1>", (5, 3, 7, 2)),
        ("5,7", "3,7", "ort.FusedGemm<transB=1>", (5, 3, 7, 1)),
        ("2,5,64", "3,2,16", "ort.MatMulNBits<K=64, N=3>", (10, 3, 64, 1)),
        ("1,3,8,8", "4,3,3,3", "ort.FusedConv", (36, 4, 27, 1)),
        ("1,8,8,3", "4,2,2,3", "ort.NhwcConv", (49, 4, 12, 1)),
        ("1,12,8,8", "8,16,1,1", "ort.nchwc.Conv", (64, 8, 16, 1)),
    ],
)
def test_each_operator_gives_its_shape(model, a, b, operator, expected):
    path = model(f"float[{a}] a, float[{b}] b", f"y = {operator}(a, b)")
    assert mlgo.model_shapes(path) == {expected: 1}


@pytest.fixture
def split_into_heads(model):
    """The target of its Reshape is computed from a shape, as exporters do it."""
    return model(
        "float[seq,64] x, float[16,16] w",
        """four = Constant<value = int64[1] {4}>()
           rows = Shape<end=1>(x)
           width = Shape<start=1>(x)
           head = Div(width, four)
           target = Concat<axis=0>(rows, four, head)
           heads = Reshape(x, target)
           once = MatMul(heads, w)
           y = MatMul(once, w)""",
    )


def test_symbolic_sizes_flow_through_computed_shapes(split_into_heads, cli):
    printed = cli("shapes", split_into_heads, "--dim", "seq=1,128").out
    assert printed.splitlines() == [
        "m,n,k,b,count,dtype,rhs,transpose,mlgo_options,mlgo_record",
        "4,16,16,1,2,f32,changing,NN,,2",
        "512,16,16,1,2,f32,changing,NN,,2",
    ]


@pytest.mark.parametrize("sizes", ["1,64:127", "1,64-127", "1,64..127:1"])
def test_a_range_is_thinned_out_and_keeps_its_counts(split_into_heads, cli, sizes):
    printed = cli("shapes", split_into_heads, "--dim", f"seq={sizes}", "--json").out
    counts = {row["m"] // 4: row["count"] for row in json.loads(printed)}
    assert counts == {1: 2, 79: 64, 111: 64}


@pytest.mark.parametrize(
    ("inputs", "body", "expected"),
    [
        ("float16[2,4] a, float16[3,4] b", "y = Gemm<transB=1>(a, b)", ["f16,changing,NT,"]),
        (
            "float[2,1] a",
            "w = Constant<value = float[2,1] {1, 2}>() t = Transpose(w) y = MatMul(a, t)",
            ["f32,constant,NN,"],
        ),
        (
            "uint8[2,4] a, int8[4,3] b, float s, uint8 u, int8 i",
            "y = QLinearMatMul(a, s, u, b, s, i, s, u)",
            ["qasymm8_qasymm8_signed,changing,NN,c=qasymm8"],
        ),
        (
            "float[2,4] a, int8[4,3] b, float s",
            "y = ort.DynamicQuantizeMatMul(a, b, s)",
            ["qasymm8_qasymm8_signed,changing,NN,"],
        ),
        (
            "float16[2,64] a, uint8[3,1,32] b, float16[3] s, uint8[3] z",
            "y = ort.MatMulNBits<K=64, N=3, bits=4, block_size=64>(a, b, s, z)",
            ["f16_nbits4,constant,NN,group=64 scales=f16 zero_points"],
        ),
        (
            "float[2,5,12] x, float[12,36] w",
            "y = ort.Attention<num_heads=3>(x, w)",
            ["f32,changing,NN,", "f32,changing,NT,", "f32,changing,NN,"],
        ),
        ("double[2,2] a", "y = MatMul(a, a)", [",changing,NN,"]),
    ],
)
def test_each_row_has_its_types_and_use(model, caplog, inputs, body, expected):
    assert [",".join(row[5:]) for row in model_rows(model(inputs, body))] == expected
    assert ("have no dtype" in caplog.text) == expected[0].startswith(",")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 1, "Give --dim seq=VALUE"),
        (["--dim", "sequence=4"], 1, "It has: seq"),
        (["--dim", "seq"], 2, "NAME=VALUE"),
        (["--dim", "seq=9:1"], 2, "and rise"),
        (["--dim", "seq=1:99999999999999999999"], 1, "limit of 1,000,000"),
    ],
)
def test_a_missing_or_wrong_dimension_says_what_to_give(
    split_into_heads, cli, words, status, message
):
    assert message in cli("shapes", split_into_heads, *words, status=status).err


def test_only_the_branch_that_runs_is_counted(model):
    path = model(
        "float[2,3] a, float[3,4] b, float[3,5] c",
        """no = Constant<value = bool {0}>()
           y = If(no) <then_branch = yes () => (float[] p) { p = MatMul(a, b) },
                       else_branch = other () => (float[] q) { q = MatMul(a, c) }>""",
    )
    assert mlgo.model_shapes(path) == {(2, 5, 3, 1): 1}


def test_a_product_that_is_not_read_is_named(model, caplog):
    path = model("float[2,2] a", 'x = Einsum<equation="ij,jk->ik">(a, a) y = MatMul(a, a)')
    assert mlgo.model_shapes(path) == {(2, 2, 2, 1): 1}
    assert "left out Einsum 'x'" in caplog.text


@pytest.mark.parametrize(
    ("size", "node", "rows", "width"),
    [
        ("2,5,8", "h = ort.Gelu(x)", 10, 8),
        ("2,5,8", "h = SimplifiedLayerNormalization(x, s)", 10, 8),
        ("2,5,8", "t, mean, spread, h = ort.SkipLayerNormalization(x, x, s)", 10, 8),
        ("2,5,8", "h = ort.BiasSplitGelu(x, s)", 10, 4),
        ("2,5,8", "h = ort.QLinearAdd(s, s, s, x, s, s, s, s)", 10, 8),
        ("2,5,8", "h = ort.QLinearConcat<axis=2>(s, s, x, s, s, x, s, s)", 10, 16),
        ("2,5,8", "h = ort.QLinearReduceMean<axes=[1]>(x, s, s, s, s)", 2, 8),
        ("2,4,4,8", "h = ort.QLinearGlobalAveragePool<channels_last=1>(x, s, s, s, s)", 2, 8),
        ("2,4,4,8", "h = ort.NhwcMaxPool<kernel_shape=[2,2]>(x)", 18, 8),
        ("2,5,48", "h = ort.GroupQueryAttention<num_heads=4, kv_num_heads=1>(x)", 10, 32),
        ("2,8,3,3", "h = ort.nchwc.ReorderOutput<channels=5, channels_last=1>(x)", 18, 5),
    ],
)
def test_sizes_pass_through_onnx_runtimes_operators(model, size, node, rows, width):
    inputs = f"float[{size}] x, float s, float[{width},3] w"
    path = model(inputs, f"{node} r = Relu(h) y = MatMul(r, w)", declared={"h": [1, width]})
    assert mlgo.model_shapes(path) == {(rows, 3, width, 1): 1}


def test_fused_attention_counts_as_its_products(model):
    heads = {(5, 5, 4, 6): 1, (5, 4, 5, 6): 1}
    inputs = "float[2,5,12] x, float[12,36] w, float[2,3,7,4] past"
    path = model(inputs, "y = ort.Attention<num_heads=3>(x, w)")
    assert mlgo.model_shapes(path) == {(10, 36, 12, 1): 1, **heads}
    path = model(inputs, "y = ort.MultiHeadAttention<num_heads=3>(x, x, x, , , , past, past)")
    assert mlgo.model_shapes(path) == {(5, 12, 4, 6): 1, (5, 4, 12, 6): 1}


def test_declared_sizes_are_a_last_resort_and_never_a_silent_one(model, caplog):
    inputs, body = "float[n,8] x, float[8,3] w", "r = Relu(x) h = custom.Op(r) y = MatMul(h, w)"
    path = model(inputs, body, declared={"r": [1, 8], "h": [1, 8]})
    assert mlgo.model_shapes(path, {"n": 1}) == {(1, 3, 8, 1): 1}
    assert "the sizes after Op cannot be inferred" in caplog.text
    with pytest.raises(mlgo.Error, match=r"no rule for the sizes of Op 'h'.* stale, as at 'r'"):
        mlgo.model_shapes(path, {"n": 4})


def test_a_later_tensor_can_show_that_declared_sizes_are_stale(model):
    body = "h = custom.Op(x) y = MatMul(h, w) last = MatMul(x, w)"
    path = model("float[4,8] x, float[8,3] w", body, declared={"h": [1, 8], "last": [1, 3]})
    assert mlgo.model_shapes(path) == {(4, 3, 8, 1): 1}


def test_an_unknown_operator_is_not_blamed_on_a_dimension(model):
    path = model("float[2,2] x, float[n] unused", "h = custom.Op(x) y = MatMul(h, x)")
    with pytest.raises(mlgo.Error, match="no rule for the sizes of Op 'h'"):
        mlgo.model_shapes(path)


def test_one_cause_gives_one_warning(model, caplog):
    body = "h = custom.Op(x) a = MatMul(h, x) b = MatMul(a, x) c = MatMul(b, x) y = MatMul(x, x)"
    assert mlgo.model_shapes(model("float[2,2] x", body)) == {(2, 2, 2, 1): 1}
    (warning,) = caplog.messages
    assert "left out MatMul 'a' and 2 more: mlgo has no rule" in warning


def test_a_target_that_was_fixed_for_another_batch_is_named(model):
    body = "to = Constant<value = int64[2] {3, 8}>() h = Reshape(x, to) y = MatMul(h, w)"
    path = model("float[2,3,8] x, float[8,3] w", body, declared={"h": [3, 8]})
    with pytest.raises(mlgo.Error, match=r"Reshape 'h' cannot make \(3, 8\) of \(2, 3, 8\)"):
        mlgo.model_shapes(path)


def test_a_target_is_read_from_external_data(model):
    path = model("float[2,3,8] x, float[8,3] w", "h = Reshape(x, to) y = MatMul(h, w)")
    proto = onnx.load(path)
    proto.graph.initializer.append(onnx.numpy_helper.from_array(np.array([-1, 8]), "to"))
    onnx.save(proto, path, save_as_external_data=True, size_threshold=0, location="data")
    assert mlgo.model_shapes(path) == {(6, 3, 8, 1): 1}
    path.with_name("data").unlink()
    with pytest.raises(mlgo.Error, match="external data of 'to' cannot be read"):
        mlgo.model_shapes(path)


def test_bad_models_are_refused(model, tmp_path):
    with pytest.raises(mlgo.Error, match="do not fit together"):
        mlgo.model_shapes(model("float[2,3] a", "y = MatMul(a, a)"))
    with pytest.raises(mlgo.Error, match="no MatMul"):
        mlgo.model_shapes(model("float[2,3] a", "y = Relu(a)"))
    (tmp_path / "text.onnx").write_text("m,n,k\n")
    with pytest.raises(mlgo.Error, match="not an ONNX model"):
        mlgo.model_shapes(tmp_path / "text.onnx")
