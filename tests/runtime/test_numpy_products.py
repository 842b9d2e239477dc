import math
import warnings

import numpy as np
import pytest
from products import assert_same, whole

VIEWS = {
    "dense": lambda rows, columns: whole(rows, columns),
    "transposed": lambda rows, columns: whole(columns, rows).T,
    "window": lambda rows, columns: whole(rows + 3, columns + 5)[1:-2, 3:-2],
    "transposed window": lambda rows, columns: whole(columns + 1, rows + 3)[1:, 3:].T,
    "every other": lambda rows, columns: whole(2 * rows, 2 * columns)[::2, ::2],
    "reversed": lambda rows, columns: whole(rows, columns)[::-1, ::-1],
    "repeated row": lambda rows, columns: np.broadcast_to(whole(columns), (rows, columns)),
    "misaligned": lambda rows, columns: np.frombuffer(
        b"\0" + whole(rows, columns).tobytes(), np.float32, offset=1
    ).reshape(rows, columns),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_view_serves_as_any_operand(rt, view):
    a, b, c, bias = view(5, 7), view(7, 9), view(5, 9), view(9, 2)[:, 0]
    assert_same(rt.gemm(a, b, c, alpha=2, beta=-1, bias=bias), 2 * a @ b - c + bias)


@pytest.mark.parametrize(
    ("a_batch", "b_batch"),
    [
        ((3,), (3,)),
        ((3,), ()),
        ((), (3,)),
        ((1,), (3,)),
        ((2, 3), (2, 3)),
        ((2, 1), (3,)),
        ((2, 1, 4, 1), (3, 1, 2)),
    ],
)
def test_batches_broadcast_as_in_matmul(rt, a_batch, b_batch):
    a, b = whole(*a_batch, 5, 7), whole(*b_batch, 7, 9)
    assert_same(rt.gemm(a, b), a @ b)


@pytest.mark.parametrize(
    ("a", "b"), [((7,), (7, 9)), ((5, 7), (7,)), ((7,), (7,)), ((7,), (2, 7, 9)), ((2, 5, 7), (7,))]
)
def test_vectors_are_treated_as_in_matmul(rt, a, b):
    a, b = whole(*a), whole(*b)
    assert_same(rt.gemm(a, b), a @ b)
    assert_same(rt.gemm(rt.to_device(a), rt.to_device(b)), a @ b)


def test_indices_pick_from_a_stack(rt):
    a, stack, picks = whole(3, 1, 5, 7), whole(4, 7, 9), [[3, 0], [1, 1], [2, 3]]
    for b in stack, rt.pack(stack):
        assert_same(rt.gemm(a, b, indices=picks), a @ stack[picks])
    with pytest.raises(ValueError, match=r"indices\[1\] is 4, and must lie from 0 to 3"):
        rt.gemm(a, stack, indices=[0, 4])


def test_the_gate_and_the_residual_follow_the_activation(rt):
    a, b, gated, residual = whole(5, 7), whole(7, 9), whole(9, 5).T, whole(5, 9)
    result = rt.gemm(a, b, activation="relu", gated=gated, residual=residual)
    assert_same(result, np.maximum(a @ b, 0) * gated + residual)


def test_attention_heads_are_views_of_one_projection(rt):
    query, key = whole(5, 2, 3, 7).transpose(1, 2, 0, 3)
    assert_same(rt.gemm(query, key.transpose(0, 2, 1)), query @ key.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"activation": "relu"}, lambda x: max(x, 0)),
        ({"activation": "clamp", "clamp": (-1, 0.5)}, lambda x: min(max(x, -1), 0.5)),
        ({"activation": "gelu"}, lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2),
        (
            {"activation": "gelu_tanh"},
            lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
        ),
        ({"activation": "silu"}, lambda x: x / (1 + math.exp(-x))),
    ],
)
def test_each_activation_is_the_one_named(rt, options, expected):
    a, b = whole(5, 7), whole(7, 9)
    exact = np.vectorize(expected, otypes=[float])((a @ b / 8).astype(float))
    np.testing.assert_allclose(rt.gemm(a, b, alpha=1 / 8, **options), exact, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("activation", ["gelu", "gelu_tanh", "silu"])
def test_smooth_activations_have_their_limits_at_infinity(rt, activation):
    bias = np.resize(np.float32([-np.inf, np.inf]), 9)
    result = rt.gemm(whole(5, 7), whole(7, 9), bias=bias, activation=activation)
    assert (result == np.maximum(bias, 0)).all()


def test_only_out_is_written(rt):
    a, b, c, frame = whole(5, 7), whole(7, 9), whole(5, 9), np.full((7, 11), 99, np.float32)
    before, expected = c.copy(), frame.copy()
    expected[1:-1, 1:-1] = a @ b + c
    out = frame[1:-1, 1:-1]
    assert rt.gemm(a, b, c, beta=1, out=out) is out
    assert_same(frame, expected)
    assert_same(c, before)


def test_c_is_not_read_when_beta_is_zero(rt):
    a, b, c = whole(5, 7), whole(7, 9), np.full((5, 9), np.nan, np.float32)
    with pytest.warns(UserWarning, match="c has no effect") as caught:
        assert_same(rt.gemm(a, b, c), a @ b)
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_same(rt.gemm(a, b, c, out=c), a @ b)


@pytest.mark.parametrize(
    ("batch", "m", "n", "k"), [(1, 0, 9, 7), (1, 5, 0, 7), (2, 5, 9, 0), (0, 5, 9, 7)]
)
def test_empty_sizes(rt, batch, m, n, k):
    a, b, bias = whole(batch, m, k), whole(batch, k, n), whole(n)
    assert_same(rt.gemm(a, b, bias=bias), a @ b + bias)


def test_packed_weights_serve_every_m_without_the_original(rt):
    weights = whole(9, 7)
    kept = weights.T.copy()
    packed = rt.pack(weights.T)
    weights[...] = np.nan
    assert packed.shape == (7, 9)
    assert packed.nbytes >= kept.nbytes
    for a in whole(1, 7), whole(70, 7), whole(3, 5, 7):
        assert_same(rt.gemm(a, packed), a @ kept)


def test_a_batch_of_weights_can_be_packed(rt):
    a, b = whole(3, 5, 7), whole(3, 7, 9)
    assert_same(rt.gemm(a, rt.pack(b)), a @ b)
