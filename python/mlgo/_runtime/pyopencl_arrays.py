"""Shares memory and ordering with PyOpenCL, which only its own users need to have."""

import sys
from typing import Any, Protocol

from mlgo import _core
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import Geometry


class OpenCLArray(Protocol):
    """A `pyopencl.array.Array`."""

    @property
    def base_data(self) -> Any: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> Any: ...


def _is_instance(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_array(value: object) -> bool:
    return _is_instance(value, "pyopencl.array", "Array")


def queue_handle(queue: Any) -> int:
    if not _is_instance(queue, "pyopencl", "CommandQueue"):
        raise ArgumentTypeError(f"queue must be a pyopencl.CommandQueue, not {queue!r}")
    return int(queue.int_ptr)


def borrow(stream: _core.Stream, queue: Any, array: Any, name: str) -> DeviceArray:
    """A view of `array`. Later work on the queue waits for the array's events."""
    if queue is None or array.context != queue.context:
        raise ArgumentValueError(
            f"{name} is in another OpenCL context: use mlgo.Runtime(queue={name}.queue)"
        )
    item = array.dtype.itemsize
    if any(count % item for count in (array.offset, *array.strides)):
        raise ArgumentValueError(f"{name} is not aligned to its elements: pass {name}.copy()")
    if any(size > 1 and step < 0 for size, step in zip(array.shape, array.strides, strict=True)):
        raise ArgumentValueError(f"{name} is sliced backwards, which the device cannot follow")
    if array.size == 0:
        memory = stream.allocate(0)
    elif _is_instance(array.base_data, "pyopencl", "MemoryObjectHolder"):
        memory = _core.Memory(array.base_data.int_ptr)
    else:
        raise ArgumentTypeError(f"{name} is in shared virtual memory: allocate it in a buffer")
    if array.events:
        sys.modules["pyopencl"].enqueue_barrier(queue, wait_for=array.events)
    strides = tuple(stride // item for stride in array.strides)
    geometry = Geometry(array.shape, strides, array.offset // item)
    return DeviceArray(stream, memory, array.dtype, geometry)


def lend(queue: Any, array: DeviceArray) -> Any:
    """A PyOpenCL array over the same memory."""
    geometry, item = array._geometry, array.dtype.itemsize
    lent = sys.modules["pyopencl.array"].Array(
        queue,
        array.shape,
        array.dtype,
        data=sys.modules["pyopencl"].Buffer.from_int_ptr(array._memory.handle),
        offset=geometry.offset * item,
        strides=tuple(stride * item for stride in geometry.strides),
    )
    mark_written(queue, lent)
    return lent


def mark_written(queue: Any, array: Any) -> None:
    """Makes PyOpenCL's later work on `array` wait for all that is on the queue now."""
    array.add_event(sys.modules["pyopencl"].enqueue_marker(queue))
    queue.flush()
