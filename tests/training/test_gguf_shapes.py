import math

import numpy as np
import pytest

import mlgo
from mlgo._models.shapes import is_model, model_rows

gguf = pytest.importorskip("gguf", reason="the gguf extra is not installed")

LAYER = {
    "token_embd": ("Q6_K", 40, 256),
    "blk.0.attn_norm": ("F32", 256),
    "blk.0.attn_q": ("Q4_K", 16, 256),
    "blk.0.attn_k": ("Q4_K", 16, 256),
    "blk.0.attn_v": ("F16", 16, 256),
}


@pytest.fixture
def model(tmp_path):
    def save(tensors, name="model.gguf", describe=lambda writer: None):
        writer = gguf.GGUFWriter(tmp_path / name, "llama")
        describe(writer)
        for tensor, (kind, *sizes) in tensors.items():
            kind = gguf.GGMLQuantizationType[kind]
            sizes = gguf.quant_shape_to_byte_shape(sizes, kind)
            writer.add_tensor(f"{tensor}.weight", np.zeros(sizes, np.uint8), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return tmp_path / name

    return save


def test_each_weight_has_its_own_type_and_a_tied_table_scores_the_last_token(model, cli):
    assert cli("shapes", model(LAYER)).out.splitlines()[1:] == [
        "1,16,256,1,256,f32_q4_k,constant,NN,,2",
        "1,16,256,1,128,f32_f16,changing,NT,,2",
        "1,40,256,1,129,f32_q6_k,constant,NN,,2",
        "512,16,256,1,2,f32_q4_k,constant,NN,,2",
        "512,16,256,1,1,f32_f16,changing,NT,,2",
    ]


def test_an_encoder_does_not_multiply_its_table(model):
    path = model(LAYER, "with-no-suffix", lambda writer: writer.add_causal_attention(False))
    assert is_model(path)
    assert mlgo.model_shapes(path, {"tokens": 7}) == {(7, 16, 256, 1): 3}


def test_experts_are_a_stack_whose_tiles_hold_every_token(model):
    tensors = {"blk.0.ffn_up_exps": ("Q8_0", 8, 16, 32)}
    path = model(tensors, describe=lambda writer: writer.add_expert_used_count(2))
    one, many = model_rows(path, {"tokens": [1, 512]})
    assert one == (1, 16, 32, 2, 1, "f32_q8_0", "constant", "NN", "stack=8")
    assert many[:4] == (64, 16, 32, math.floor((1024 + 8 * 63) / 64))


def test_every_part_of_a_split_model_is_read(model):
    first = model({"blk.0.attn_q": ("F32", 4, 8)}, "m-00001-of-00002.gguf")
    with pytest.raises(mlgo.Error, match=r"cannot read .*m-00002-of-00002"):
        mlgo.model_shapes(first)
    model({"blk.1.attn_q": ("F32", 4, 8)}, "m-00002-of-00002.gguf")
    assert mlgo.model_shapes(first, {"tokens": 1}) == {(1, 4, 8, 1): 2}


def test_a_type_that_is_not_multiplied_is_named(model, caplog):
    path = model({**LAYER, "blk.0.ffn_up": ("IQ2_XXS", 8, 256)})
    assert (1, 8, 256, 1) not in mlgo.model_shapes(path)
    assert "left out 'blk.0.ffn_up.weight': mlgo does not multiply IQ2_XXS" in caplog.text


def test_bad_models_and_dimensions_are_refused(model):
    path = model(LAYER)
    with pytest.raises(mlgo.Error, match="It has: tokens"):
        mlgo.model_shapes(path, {"seq": 1})
    whole = path.read_bytes()
    for damaged in b"", b"m,n,k\n", whole[:20], whole[:200], whole[:-100]:
        path.write_bytes(damaged)
        with pytest.raises(mlgo.Error, match="not a GGUF model, or one that is cut short"):
            mlgo.model_shapes(path)
