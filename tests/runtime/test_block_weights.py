"""Block-quantised weights, against float64 on the gguf package's own dequantisation."""

import gguf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlgo

FORMATS = "q4_0 q4_1 q5_0 q5_1 q8_0 q2_k q3_k q4_k q5_k q6_k iq4_nl iq4_xs mxfp4".split()  # noqa: SIM905
N, K = 37, 512
ROUNDED, UNROUNDED = 1e-4, 1e-12

rng = np.random.default_rng(5)


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


def random_blocks(format, *rows, k=K):
    """The bytes, and the weights as a product's b. Blocks are random but for their magnitude."""
    kind = gguf.GGMLQuantizationType[format.upper()]
    weights, size = gguf.GGML_QUANT_SIZES[kind]
    pool = rng.integers(0, 256, (8192, size), np.uint8)
    with np.errstate(all="ignore"):
        largest = np.abs(gguf.dequantize(pool, kind)).max(axis=1)
    pool = pool[(largest >= 0.5) & (largest <= 8)]
    data = rng.choice(pool, (*rows, k // weights)).reshape(*rows, -1)
    return data, gguf.dequantize(data, kind).astype(float).swapaxes(-1, -2)


def error(actual, exact):
    """The normalised squared error."""
    assert actual.shape == exact.shape
    return ((np.asarray(actual, float) - exact) ** 2).sum() / (exact**2).sum()


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_multiplies_and_reads_back(rt, format):
    data, b = random_blocks(format, N)
    weights = rt.pack_blocks(data, format)
    assert (weights.shape, weights.format) == ((K, N), format)
    a = normal(3, K) * np.float32(1e20)  # Far beyond float16.
    assert error(rt.gemm(a, weights), a @ b) <= ROUNDED
    assert_array_equal(rt.unpack_blocks(weights), data, strict=True)


@pytest.mark.parametrize("rows", [(), (17,), (3, 45)], ids=str)
def test_one_copy_serves_every_m_and_rounding_can_be_forbidden(rt, rows):
    data, b = random_blocks("q4_k", N)
    weights, a = rt.pack_blocks(data, gguf.GGMLQuantizationType.Q4_K), normal(*rows, K)
    assert error(rt.gemm(a, weights), a @ b) <= ROUNDED
    assert error(rt.gemm(a, weights, precision="full"), a @ b) <= UNROUNDED


def test_half_activations_take_the_whole_epilogue(rt):
    data, b = random_blocks("q4_0", N)
    shapes = (3, K), (N,), (3, N), (3, N), (3, N)
    a, bias, c, gated, residual = (normal(*shape).astype(np.float16) for shape in shapes)
    terms = {"bias": bias, "gated": gated, "residual": residual}
    result = rt.gemm(
        a, rt.pack_blocks(data, "q4_0"), c, alpha=1 / 32, beta=2, activation="silu", **terms
    )
    inner = a @ b / 32 + 2 * c + bias
    assert result.dtype == np.float16
    assert error(result, inner / (1 + np.exp(-inner)) * gated + residual) <= ROUNDED


def test_indices_on_the_device_pick_each_tokens_experts(rt):
    data, experts = random_blocks("q4_0", 5, N)
    a, picks = normal(4, 1, 1, K), rng.integers(0, 5, (4, 2), np.int32)
    result = rt.gemm(a, rt.pack_blocks(data, "q4_0"), indices=rt.to_device(picks))
    assert error(result, a @ experts[picks]) <= ROUNDED


def test_weights_can_live_in_the_callers_memory(rt):
    data, b = random_blocks("q4_0", N)
    size, a = rt.pack_blocks(data, "q4_0").nbytes, normal(3, K)
    arena = rt.to_device(np.full(size + 48, 7, np.uint8))
    weights = rt.pack_blocks(data, "q4_0", out=arena[32:])
    assert error(rt.gemm(a, weights), a @ b) <= ROUNDED
    after = arena.numpy()
    assert {*after[:32], *after[32 + size :]} == {7} != {*after}
    with pytest.raises(ValueError, match=f"has {size - 16} bytes, and these weights need {size}"):
        rt.pack_blocks(data, "q4_0", out=arena[64:])
    with pytest.raises(ValueError, match="multiple of 16 bytes"):
        rt.pack_blocks(data, "q4_0", out=arena[1:])


@pytest.mark.parametrize(("format", "most"), [("q4_0", 1.1), ("q6_k", 1.1), ("q2_k", 1.3)])
def test_the_device_holds_little_more_than_the_bytes_given(rt, format, most):
    data, _ = random_blocks(format, 1000, k=4096)
    assert data.nbytes <= rt.pack_blocks(data, format).nbytes <= most * data.nbytes


def nibbles(values):
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, values.shape[-1] % 2)])
    return padded[..., ::2] | padded[..., 1::2] << 4


@pytest.mark.parametrize(
    ("bits", "group", "k", "scale_type", "has_zero_points"),
    [(4, 32, 150, np.float32, True), (8, 64, 192, np.float16, False)],
)
def test_matmulnbits_groups(rt, bits, group, k, scale_type, has_zero_points):
    groups, stored = -(-k // group), nibbles if bits == 4 else np.asarray
    codes = rng.integers(0, 2**bits, (N, groups, group), np.uint8)
    scales, zeros = normal(N, groups).astype(scale_type), np.full((N, groups), 2 ** (bits - 1))
    given = {"data": stored(codes), "scales": scales.ravel()}
    if has_zero_points:
        zeros = rng.integers(0, 2**bits, (N, groups), np.uint8)
        given["zero_points"] = stored(zeros)
    b = ((codes.astype(float) - zeros[..., None]) * scales[..., None]).reshape(N, -1)[:, :k].T

    weights, a = rt.pack_blocks(format=f"nbits{bits}", k=k, **given), normal(3, k)
    assert error(rt.gemm(a, weights), a @ b) <= ROUNDED
    for back, original in zip(rt.unpack_blocks(weights), given.values(), strict=True):
        assert_array_equal(back, original, strict=True)


def zeros(*shape):
    return np.zeros(shape, np.uint8)


@pytest.mark.parametrize(
    ("data", "format", "options", "message"),
    [
        (zeros(2, 144), "q4", {}, r"'q4' is unknown.* q4_k \(256 in 144\).* nbits4"),
        (zeros(2, 150), "q4_k", {}, "150 bytes, and must have a multiple of 144, such as 144 or"),
        (zeros(2, 144), "q4_k", {"k": 300}, "k is 300, and must be a multiple of 256"),
        (zeros(2, 144), "q4_k", {"k": 512}, "144 bytes, and must have 288 for k = 512"),
        (zeros(288), "q4_k", {}, r"must have \(n, bytes\): .* 256 weights in 144 bytes"),
        (normal(2, 144), "q4_k", {}, "data is float32, and must be uint8"),
        (zeros(2, 18), "q4_0", {"scales": normal(2)}, "hold their own scales"),
        (zeros(2, 3, 16), "nbits4", {}, "there are no scales"),
        (zeros(2, 3, 16), "nbits4", {"scales": normal(5)}, r"must have \(2, 3\) or \(6,\)"),
        (zeros(2, 3, 16), "nbits4", {"scales": normal(6), "k": 64}, "hold from 65 to 96"),
        (zeros(2, 3, 12), "nbits4", {"scales": normal(6)}, "group size is 24, not a power of two"),
    ],
)
def test_a_refusal_gives_the_sizes_that_were_expected(rt, data, format, options, message):
    with pytest.raises(mlgo.Error, match=message):
        rt.pack_blocks(data, format, **options)


def test_activations_must_suit_the_blocks(rt):
    weights = rt.pack_blocks(zeros(2, 18), "q4_0")
    with pytest.raises(ValueError, match="a's 31 columns must match b's 32 rows"):
        rt.gemm(normal(1, 31), weights)
    with pytest.raises(TypeError, match=r"a is uint8 and b is q4_0.* float16 × .*packed blocks"):
        rt.gemm(zeros(1, 32), weights)
