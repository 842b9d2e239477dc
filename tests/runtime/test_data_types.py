import numpy as np
import pytest
from numpy.testing import assert_array_equal
from products import whole

import mlgo

rng = np.random.default_rng(3)
A, B = rng.integers(0, 256, (5, 7), np.uint8), rng.integers(0, 256, (9, 7), np.uint8).T
BIAS = rng.integers(-999, 999, 9, np.int32)
ZEROS = {"a_zero": 120, "b_zero": 131}
SUMS = (A.astype(np.int32) - 120) @ (B.astype(np.int32) - 131) + BIAS


def test_halves_give_halves(rt):
    a, b, c, bias = (whole(*shape).astype(np.float16) for shape in [(5, 7), (9, 7), (5, 9), (9,)])
    for rhs in b.T, rt.pack(b.T):
        result = rt.gemm(a[1:], rhs, c[1:], beta=2, bias=bias)
        assert_array_equal(result, (a @ b.T + 2 * c + bias)[1:], strict=True)


def test_halves_are_summed_in_float32(rt):
    ones = np.ones((1, 4096), np.float16)
    assert rt.gemm(ones, ones.T).item() == 4096


def test_bytes_give_exact_sums(rt):
    for rhs in B, rt.pack(B):
        assert_array_equal(rt.gemm(A, rhs, bias=BIAS, **ZEROS), SUMS, strict=True)


@pytest.mark.parametrize("scale", [0.004, np.geomspace(0.001, 3, 9)], ids=["tensor", "column"])
def test_a_requantized_byte_is_the_nearest_but_for_double_rounding(rt, scale):
    requantize = mlgo.Requantize.from_scale(scale, zero=100)
    result = rt.gemm(A, B, bias=BIAS, requantize=requantize, **ZEROS)
    assert result.dtype == np.uint8
    # The first rounding adds half a unit, which the shift then at least halves.
    assert np.abs(result - np.clip(100 + SUMS * scale, 0, 255)).max() <= 0.75


def test_a_scale_becomes_a_multiplier_and_a_shift():
    found = [mlgo.Requantize.from_scale(scale) for scale in (1, 0.375, 1 - 2**-40)]
    assert [(each.multiplier, each.shift) for each in found] == [
        (2**30, -1),
        (3 * 2**29, 1),
        (2**31 - 1, 0),
    ]
    for scale in 0, -1, np.nan, [1, 2**30]:
        with pytest.raises(ValueError, match="a scale lies from"):
            mlgo.Requantize.from_scale(scale)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a_zero": 256}, "a_zero is 256, and a zero point lies from 0 to 255"),
        ({"b_zero": 0.5}, "b_zero must be an integer"),
        ({"bias": whole(9)}, "bias is float32, and must be int32"),
        ({"alpha": 2}, "alpha = 1"),
        ({"activation": "gelu"}, "not GELU"),
        ({"requantize": 0.5}, "must be an mlgo.Requantize"),
        ({"requantize": mlgo.Requantize(2**31, 0)}, "does not fit in 32 bits"),
        ({"requantize": mlgo.Requantize(1, 32)}, "shift"),
        ({"requantize": mlgo.Requantize(BIAS, 0)}, "multiplier must be an integer"),
        ({"requantize": mlgo.Requantize(BIAS, BIAS[1:])}, r"shift has shape \(8,\)"),
    ],
)
def test_a_bad_quantization_is_named(rt, options, message):
    with pytest.raises(mlgo.Error, match=message):
        rt.gemm(A, B, **options)
