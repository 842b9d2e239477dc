from fractions import Fraction

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal
from products import whole

import mlgo

rng = np.random.default_rng(3)
A, B = rng.integers(0, 256, (5, 7), np.uint8), rng.integers(0, 256, (9, 7), np.uint8).T
BIAS = rng.integers(-999, 999, 9, np.int32)
ZEROS = {"a_zero": 120, "b_zero": 131}
SUMS = (A.astype(np.int32) - 120) @ (B.astype(np.int32) - 131) + BIAS


def test_halves_give_halves(quick_rt):
    a, b, c, bias = (whole(*shape).astype(np.float16) for shape in [(5, 7), (9, 7), (5, 9), (9,)])
    for rhs in b.T, quick_rt.pack(b.T):
        result = quick_rt.gemm(a[1:], rhs, c[1:], beta=2, bias=bias)
        assert_array_equal(result, (a @ b.T + 2 * c + bias)[1:], strict=True)


@pytest.mark.parametrize(
    ("a_type", "b_type", "out_dtype"),
    [
        (bfloat16, bfloat16, None),
        (bfloat16, bfloat16, np.float32),
        (np.float16, np.float16, np.float32),
        (np.float32, np.float16, None),
        (np.float32, bfloat16, None),
    ],
)
def test_each_operand_keeps_its_own_precision(quick_rt, a_type, b_type, out_dtype):
    # Only float32 holds 2049, or sums of its multiples.
    a = (whole(5, 7) * (2049 if a_type is np.float32 else 31)).astype(a_type)
    b, bias = whole(7, 9).astype(b_type) * b_type(15), whole(9).astype(out_dtype or a_type)
    exact = a.astype(float) @ b.astype(float) + bias.astype(float)
    for rhs in b, quick_rt.pack(b):
        result = quick_rt.gemm(a, rhs, bias=bias, out_dtype=out_dtype)
        assert_array_equal(result, exact.astype(bias.dtype), strict=True)


def test_emulated_float32_takes_the_same_weights(quick_rt):
    a, b = (whole(5, 7) * 2049).astype(np.float32), whole(7, 9).astype(np.float32)
    for rhs in b, quick_rt.pack(b):
        assert_array_equal(quick_rt.gemm(a, rhs, precision="emulated"), a @ b, strict=True)


def test_weights_are_packed_for_the_trees_of_their_pair(rt, capfd):
    own, kind = mlgo.Runtime(), "gemm-config-reshaped-only-rhs"
    own.load(
        mlgo.Heuristics.parse(f"""<header>
            gemm-version, [1,2,1]
            ip-type, cpu
            </header>
            <heuristics-table>
            0, {rt.device.ip}, 1, f32_f16, best-performance, static, {kind}, [m]
            </heuristics-table>
            <heuristic, 0>
            l, 0, {kind}, [1,2,2,1,0,1,0]
            </heuristic>""")
    )
    a, b = np.ones((3, 5), np.float32), np.arange(20, dtype=np.float16).reshape(5, 4)
    assert_array_equal(own.gemm(a, own.pack(b, a_dtype=np.float32)), a @ b)
    assert capfd.readouterr().err == ""  # No fallback.
    with pytest.raises(TypeError, match="a is int8 and b is float16"):
        own.pack(b, a_dtype=np.int8)


def test_out_can_ask_for_float32(quick_rt):
    a, b = np.full((5, 7), 1000, np.float16), np.full((7, 9), 1000, np.float16)
    assert (quick_rt.gemm(a, b, out=whole(5, 9)) == 7e6).all()


def test_halves_are_summed_in_float32(rt):
    ones = np.ones((1, 4096), np.float16)
    assert rt.gemm(ones, ones.T).item() == 4096


def test_bytes_give_exact_sums(quick_rt):
    for rhs in B, quick_rt.pack(B):
        assert_array_equal(quick_rt.gemm(A, rhs, bias=BIAS, **ZEROS), SUMS, strict=True)


@pytest.mark.parametrize(
    ("a_type", "b_type"), [(np.uint8, np.int8), (np.int8, np.uint8), (np.int8, np.int8)]
)
def test_either_side_may_be_signed_with_a_zero_point_for_each_column(quick_rt, a_type, b_type):
    a, b, zeros = A.view(a_type), B.view(b_type), rng.integers(0, 256, 9, np.uint8).view(b_type)
    exact = (a.astype(np.int32) - 100) @ (b.astype(np.int32) - zeros)
    assert_array_equal(quick_rt.gemm(a, b, a_zero=100, b_zero=zeros.tolist()), exact, strict=True)
    # As a model holds them: the lone zero point is an array too.
    result = quick_rt.gemm(
        a, quick_rt.pack(b), a_zero=np.array(100, a_type), b_zero=quick_rt.to_device(zeros)
    )
    assert_array_equal(result, exact, strict=True)


@pytest.mark.parametrize("out_dtype", [np.uint8, np.int8])
def test_onnx_rounds_once_with_ties_to_even(quick_rt, out_dtype):
    a, b = np.arange(256, dtype=np.uint8)[:, None], np.ones((1, 4), np.uint8)
    scales = np.array([0.5, 0.125, 0.3, 1.5], np.float32)
    requantize = mlgo.Requantize.from_scale(scales, zero=60, rounding="onnx")
    result = quick_rt.gemm(a, b, a_zero=128, requantize=requantize, out_dtype=out_dtype)
    exact = [[60 + round(i * Fraction(float(x))) for x in scales] for i in range(-128, 128)]
    limits = np.iinfo(out_dtype)
    assert_array_equal(result, np.clip(exact, limits.min, limits.max))
    assert result.dtype == out_dtype


@pytest.mark.parametrize("rounding", ["gemmlowp", "onnx"])
def test_a_scale_of_zero_or_nearly_gives_the_zero_point(quick_rt, rounding):
    for scale in 0, 1e-12, [0, 5e-324, 1e-12] * 3:
        requantize = mlgo.Requantize.from_scale(scale, 77, rounding)
        assert (quick_rt.gemm(A, B, bias=BIAS, requantize=requantize, **ZEROS) == 77).all()


def test_a_bias_at_an_end_of_int32_does_not_wrap(quick_rt):
    bias = np.resize(np.int32([2**31 - 1, -(2**31)]), 9)
    exact = (SUMS - BIAS).astype(np.int64) + bias
    assert_array_equal(quick_rt.gemm(A, B, bias=bias, **ZEROS), np.clip(exact, -(2**31), 2**31 - 1))
    requantize = mlgo.Requantize.from_scale(5e-8, zero=128)
    result = quick_rt.gemm(A, B, bias=bias, requantize=requantize, **ZEROS)
    assert_array_equal(result, 128 + np.rint(exact * 5e-8))


@pytest.mark.parametrize("scale", [0.004, np.geomspace(0.001, 3, 9)], ids=["tensor", "column"])
def test_a_requantized_byte_is_the_nearest_but_for_double_rounding(quick_rt, scale):
    requantize = mlgo.Requantize.from_scale(scale, zero=100)
    result = quick_rt.gemm(A, B, bias=BIAS, requantize=requantize, **ZEROS)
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
    for scale in -1, np.nan, [1, 2**30]:
        with pytest.raises(ValueError, match="a scale lies from"):
            mlgo.Requantize.from_scale(scale)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a_zero": 256}, "a_zero is 256, and a zero point lies from 0 to 255"),
        ({"b_zero": [0] * 8 + [-1]}, r"b_zero\[8\] is -1, and a zero point lies from 0"),
        ({"b_zero": [0] * 8}, r"b_zero has shape \(8,\), and must have \(9,\)"),
        ({"out_dtype": np.int8}, "must be int32 where a is uint8, without requantize"),
        ({"requantize": mlgo.Requantize(1, 0, 0, "up")}, "expected gemmlowp, onnx"),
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
def test_a_bad_quantization_is_named(quick_rt, options, message):
    with pytest.raises(mlgo.Error, match=message):
        quick_rt.gemm(A, B, **options)
