import threading

import pytest
from products import assert_same, whole

import mlgo

cl = pytest.importorskip("pyopencl")
cl_array = pytest.importorskip("pyopencl.array")


@pytest.fixture(scope="module")
def context():
    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


@pytest.fixture(params=[0, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE])
def queue(context, request):
    return cl.CommandQueue(context, properties=request.param)


def test_arrays_go_in_and_come_out(queue):
    rt = mlgo.Runtime(queue=queue)
    a, b, c = whole(6, 9), whole(9, 7), whole(9, 4)
    first = rt.gemm(cl_array.to_device(queue, a)[1:, 2:], cl_array.to_device(queue, b).T)
    second = rt.gemm(first, c)
    assert isinstance(second, cl_array.Array)
    assert_same(second.get(), a[1:, 2:] @ b.T @ c)


def test_memory_is_shared_rather_than_copied(queue):
    rt = mlgo.Runtime(queue=queue)
    a, b = whole(5, 7), whole(7, 9)
    out = cl_array.to_device(queue, whole(5, 9))
    view = rt.to_device(out)
    rt.gemm(a, b, out=out)
    assert_same(out.get(), a @ b)
    assert_same(view, a @ b)


def test_a_product_waits_for_an_arrays_events_and_releases_the_gil(context, queue):
    rt = mlgo.Runtime(queue=queue)
    a, b, gate = whole(5, 7), whole(7, 9), cl.UserEvent(context)
    source, late = cl_array.to_device(queue, b), cl_array.to_device(queue, b * 0)
    other = cl.CommandQueue(context)
    late.add_event(cl.enqueue_copy(other, late.data, source.data, wait_for=[gate]))
    other.flush()
    rt.gemm(a, b)  # Builds the kernel.
    # The timer can open the gate only if the waiting call has let go of the GIL.
    threading.Timer(0.2, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert_same(rt.gemm(a, late), a @ b)


def test_an_overlap_through_a_sub_buffer_is_refused(queue):
    a = cl_array.to_device(queue, whole(7, 7))
    out = cl_array.Array(queue, a.shape, a.dtype, data=a.base_data.get_sub_region(0, a.nbytes))
    with pytest.raises(ValueError, match="overlaps an input, A"):
        mlgo.Runtime(queue=queue).gemm(a, whole(7, 7), out=out)


def test_a_reversed_view_is_refused_rather_than_misread(queue):
    with pytest.raises(ValueError, match="sliced backwards"):
        mlgo.Runtime(queue=queue).to_device(cl_array.to_device(queue, whole(5, 7))[:, ::-1])


def test_an_array_from_another_context_is_refused(rt, queue):
    with pytest.raises(ValueError, match=r"mlgo.Runtime\(queue=a.queue\)"):
        rt.gemm(cl_array.to_device(queue, whole(5, 7)), whole(7, 9))
