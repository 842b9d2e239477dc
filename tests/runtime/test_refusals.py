import numpy as np
import pytest
from products import whole

import mlgo

A, B = whole(5, 7), whole(7, 9)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"a": A.tolist()}, TypeError, "a is a list: pass a NumPy array"),
        ({"a": A.astype(float)}, TypeError, "a is float64 and b is float32, which mlgo does not"),
        ({"a": A.astype(">f4")}, TypeError, r"a is >f4.*astype\(numpy.float32\)"),
        ({"a": A.astype(np.float16)}, TypeError, r"a.astype\(numpy.float32\) keeps every"),
        ({"out_dtype": np.float16}, TypeError, "out_dtype is float16, and must be float32"),
        ({"precision": "low"}, ValueError, "expected default, full, reduced"),
        ({"b": B.astype(object)}, TypeError, "b is object"),
        ({"bias": np.zeros(9)}, TypeError, "bias is float64, and must be float32"),
        ({"alpha": "2"}, TypeError, "alpha must be a real number"),
        ({"a": A[0, 0, ...]}, ValueError, "each needs at least one axis"),
        ({"b": B.T}, ValueError, "7 columns must match b's 9 rows. Is b stored transposed"),
        ({"a": whole(2, 5, 7), "b": whole(3, 7, 9)}, ValueError, "batch sizes must be equal"),
        ({"c": whole(9, 5)}, ValueError, r"c has shape \(9, 5\), and must have \(5, 9\)"),
        ({"bias": whole(5)}, ValueError, r"bias has shape \(5,\), and must have \(9,\)"),
        ({"beta": 1}, ValueError, "pass c"),
        ({"activation": "tanh"}, ValueError, "expected none, relu, clamp, gelu, silu"),
        ({"activation": "clamp"}, ValueError, r"clamp=\(low, high\)"),
        ({"activation": "clamp", "clamp": 6}, ValueError, r"clamp=\(low, high\)"),
        ({"activation": "clamp", "clamp": (1, 0)}, ValueError, "low <= high"),
        ({"a_zero": 3}, ValueError, "are for uint8 and int8, and a is float32"),
        ({"out": np.broadcast_to(whole(9), (5, 9))}, ValueError, "out is read-only"),
    ],
)
def test_a_bad_argument_is_named(rt, arguments, kind, message):
    with pytest.raises(kind, match=message) as caught:
        rt.gemm(**{"a": A, "b": B, **arguments})
    assert isinstance(caught.value, mlgo.Error)


@pytest.mark.parametrize(
    ("a", "b"), [("f8", "f8"), ("f4", "i1"), ("i1", "f4"), ("i2", "u1"), ("f2", "f8")]
)
def test_an_unsupported_pair_lists_the_others_and_advises_no_lossy_cast(rt, a, b):
    with pytest.raises(
        TypeError, match=r"float32 × float32 or .*; uint8 × uint8 or int8"
    ) as caught:
        rt.gemm(A.astype(a), B.astype(b))
    assert "astype" not in str(caught.value)


def test_out_may_not_overlap_an_input(rt):
    square = rt.to_device(whole(7, 7))
    with pytest.raises(ValueError, match="overlaps an input, A"):
        rt.gemm(square, whole(7, 7), out=square)
    with pytest.raises(ValueError, match="overlaps the bias"):
        rt.gemm(whole(7, 7), whole(7, 7), bias=square[3], out=square)


def test_strides_that_no_kernel_follows_are_refused_on_the_device(rt):
    with pytest.raises(ValueError, match="rows or its columns must be contiguous"):
        rt.gemm(rt.to_device(whole(10, 14))[::2, ::2], B)


def test_arrays_and_weights_keep_to_their_runtime(rt):
    other = mlgo.Runtime()
    for b in rt.to_device(B), rt.pack(B):
        with pytest.raises(ValueError, match="b belongs to another Runtime"):
            other.gemm(A, b)


@pytest.mark.parametrize("shape", [(2**24, 2**24), (2**40, 2**40)])
def test_an_array_too_large_names_the_limit(rt, shape):
    with pytest.raises(mlgo.Error, match="above the largest buffer"):
        rt.empty(shape)


def test_a_size_that_is_no_integer_is_refused_and_spoils_no_later_call(rt):
    array = rt.to_device(whole(143))
    for make in rt.empty, lambda shape: array.reshape(*shape):
        with pytest.raises(mlgo.Error, match="an integer for each axis"):
            make((143 / 13, 13))
    assert rt.empty((11, 13)).numpy().shape == (11, 13)


def test_a_missing_device_is_named():
    with pytest.raises(mlgo.Error, match="no such device"):
        mlgo.Runtime(device="no such device")
