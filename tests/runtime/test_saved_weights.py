import copy
import pickle

import ml_dtypes
import numpy as np
import pytest

import mlgo


def small_numbers(shape, dtype=np.float32):
    return np.random.default_rng(0).integers(0, 4, shape).astype(dtype)


@pytest.mark.parametrize("shape", [(7, 5), (2, 3, 7, 5), (1, 7, 5), (0, 5), (0, 7, 5)])
def test_a_file_a_pickle_and_a_copy_give_the_same_product(quick_rt, tmp_path, shape):
    a, b = small_numbers((3, shape[-2])), small_numbers(shape)
    weights = quick_rt.pack(b)
    weights.save(tmp_path / "w")
    for again in (
        quick_rt.load_packed(tmp_path / "w"),
        pickle.loads(pickle.dumps(copy.deepcopy(weights))),
        copy.copy(weights),
    ):
        assert (again.shape, again.dtype) == (shape, np.float32)
        np.testing.assert_array_equal(quick_rt.gemm(a, again), a @ b, strict=True)


def test_a_deep_copy_goes_to_the_first_runtime_that_uses_it(quick_rt):
    b = small_numbers((7, 5), ml_dtypes.bfloat16)
    weights = copy.deepcopy(quick_rt.pack(b))
    assert (weights.nbytes, weights.dtype) == (0, b.dtype)
    np.testing.assert_array_equal(quick_rt.gemm(np.eye(7, dtype=b.dtype), weights), b)
    assert weights.nbytes >= b.nbytes
    with pytest.raises(ValueError, match="belongs to another Runtime"):
        mlgo.Runtime().gemm(np.eye(7, dtype=b.dtype), weights)


def test_blocks_keep_every_byte(rt):
    draw = np.random.default_rng(0).integers
    data = draw(256, size=(2, 5, 36), dtype=np.uint8)
    again = pickle.loads(pickle.dumps(rt.pack_blocks(data, "q4_0")))
    assert (again.format, again.shape) == ("q4_0", (2, 64, 5))
    np.testing.assert_array_equal(rt.unpack_blocks(again), data, strict=True)

    parts = (
        draw(256, size=(5, 4, 8), dtype=np.uint8),
        small_numbers((5, 4), np.float16),
        draw(256, size=(5, 2), dtype=np.uint8),
    )
    weights = rt.pack_blocks(parts[0], "nbits4", k=60, scales=parts[1], zero_points=parts[2])
    for got, given in zip(rt.unpack_blocks(copy.deepcopy(weights)), parts, strict=True):
        np.testing.assert_array_equal(got, given, strict=True)


def test_a_damaged_or_missing_file_is_named(quick_rt, tmp_path):
    path = tmp_path / "w"
    with pytest.raises(mlgo.Error, match=r"cannot read '.*w': No such file"):
        quick_rt.load_packed(path)
    quick_rt.pack(np.ones((7, 5), np.float32)).save(path)
    path.write_bytes(path.read_bytes().replace(b"\x80", b"\x81", 1))
    with pytest.raises(mlgo.Error, match=r"w: the saved weights are damaged: their checksum"):
        quick_rt.load_packed(path)
