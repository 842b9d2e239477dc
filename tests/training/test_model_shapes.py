import pytest

import mlgo

onnx = pytest.importorskip("onnx", reason="the onnx extra is not installed")


@pytest.fixture
def model(tmp_path):
    def save(inputs, body):
        header = '<ir_version: 8, opset_import: ["": 17]>'
        text = f"{header} graph ({inputs}) => (float[] y) {{ {body} }}"
        onnx.save(onnx.parser.parse_model(text), tmp_path / "model.onnx")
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
    assert printed == "m,n,k,b,count\n4,16,16,1,2\n512,16,16,1,2\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 1, "Give --dim seq=VALUE"),
        (["--dim", "sequence=4"], 1, "It has: seq"),
        (["--dim", "seq"], 2, "NAME=VALUE"),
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


def test_bad_models_are_refused(model, tmp_path):
    with pytest.raises(mlgo.Error, match="do not fit together"):
        mlgo.model_shapes(model("float[2,3] a", "y = MatMul(a, a)"))
    with pytest.raises(mlgo.Error, match="no MatMul"):
        mlgo.model_shapes(model("float[2,3] a", "y = Relu(a)"))
    (tmp_path / "text.onnx").write_text("m,n,k\n")
    with pytest.raises(mlgo.Error, match="not an ONNX model"):
        mlgo.model_shapes(tmp_path / "text.onnx")
