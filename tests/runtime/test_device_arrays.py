import numpy as np
import pytest
from products import assert_same, whole

import mlgo


def test_a_chain_stays_on_the_device(rt):
    a, b, c = whole(5, 7), whole(7, 9), whole(9, 4)
    first = rt.gemm(rt.to_device(a), b)
    second = rt.gemm(first, rt.to_device(c))
    assert isinstance(second, mlgo.DeviceArray)
    assert_same(second.numpy(), a @ b @ c)


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[1],
        lambda x: x[-1, 2:, :5],
        lambda x: x[:, ::2, 3],
        lambda x: x[3:1],
        lambda x: x.T,
        lambda x: x.transpose(1, 0, -1)[1:4],
        lambda x: x[1:].reshape(6, 24),
    ],
)
def test_views_match_numpys(rt, view):
    host = whole(4, 6, 8)
    assert_same(view(rt.to_device(host)), view(host))


@pytest.mark.parametrize("turn", [lambda x: x, lambda x: x.T], ids=["plain", "transposed"])
def test_a_product_of_views_fills_a_view(rt, turn):
    a, b, c = whole(8, 9), whole(10, 7), whole(12, 12)
    on_device = rt.to_device(c)
    window = turn(on_device)[1:6, 2:11]
    rt.gemm(rt.to_device(a)[3:, 1:8], rt.to_device(b)[1:].T, window, beta=1, out=window)
    turn(c)[1:6, 2:11] += a[3:, 1:8] @ b[1:].T
    assert_same(on_device, c)


def test_windows_of_one_array_may_interleave(rt):
    host = whole(12, 12)
    array = rt.to_device(host)
    corner = array[4:, 4:]
    rt.gemm(array[4:, :4], array[:4, 4:], corner, alpha=-1, beta=1, out=corner)
    host[4:, 4:] -= host[4:, :4] @ host[:4, 4:]
    assert_same(array, host)
    with pytest.raises(ValueError, match="overlaps an input, A"):
        rt.gemm(array[4:, 1:5], array[:4, 4:], out=corner)


def test_a_batch_of_many_launches_may_not_write_what_it_reads(rt):
    host, b = whole(3, 2, 2, 4, 8), whole(2, 1, 4, 4)
    array = rt.to_device(host)
    with pytest.raises(ValueError, match="out overlaps a"):
        rt.gemm(array[:2, :, :, :, :4], b, out=array[1:, :, :, :, :4])
    rt.gemm(array[:2, :, :, :, :4], b, out=array[1:, :, :, :, 4:])
    host[1:, ..., 4:] = host[:2, ..., :4] @ b
    assert_same(array, host)


def test_query_heads_share_a_key_head_where_it_lies(rt):
    queries, keys = whole(5, 2, 3, 7), whole(12, 2, 1, 7)  # Tokens, key heads, group, features.
    a, b = rt.to_device(queries).transpose(1, 2, 0, 3), rt.to_device(keys)[:9].transpose(1, 2, 3, 0)
    assert_same(rt.gemm(a, b), queries.transpose(1, 2, 0, 3) @ keys[:9].transpose(1, 2, 3, 0))


def test_a_residual_is_added_in_place(rt):
    a, b, host = whole(5, 7), whole(7, 9), whole(5, 9)
    state = rt.to_device(host)
    rt.gemm(a, b, activation="relu", residual=state, out=state)
    assert_same(state, np.maximum(a @ b, 0) + host)


def test_c_on_the_device_is_kept_unless_it_is_out(rt):
    a, b, c = whole(5, 7), whole(7, 9), whole(6, 12)
    on_device = rt.to_device(c)
    assert_same(rt.gemm(a, b, on_device[1:, 3:], beta=2), a @ b + 2 * c[1:, 3:])
    assert_same(on_device, c)


def test_an_array_outlives_its_runtime():
    host = whole(5, 7)
    array = mlgo.Runtime().to_device(host)
    assert_same(array, host)


def test_empty_can_take_a_result(rt):
    a, b, out = whole(5, 7), whole(7, 9), rt.empty((5, 9))
    assert rt.gemm(a, b, out=out) is out
    assert_same(out, a @ b)
    assert out.dtype == np.float32
