"""Checks the caller's arrays and brings them to the device."""

import sys
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from mlgo import _core
from mlgo._runtime import pyopencl_arrays
from mlgo._runtime.arrays import DeviceArray, PackedRhs
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import Geometry, Sizes

Array = NDArray[Any] | DeviceArray | pyopencl_arrays.OpenCLArray

# The runtime's name for each type of operand, and the type of its product.
_DATA_TYPES: dict[np.dtype[Any], tuple[str, np.dtype[Any]]] = {
    np.dtype(np.float32): ("f32", np.dtype(np.float32)),
    np.dtype(np.float16): ("f16", np.dtype(np.float16)),
    np.dtype(np.uint8): ("qasymm8", np.dtype(np.int32)),
}
# A host view is sent with its gaps, unless that would move this many times its own size.
_MOST_SPAN_PER_ELEMENT = 4


def data_type(dtype: np.dtype[Any], name: str) -> tuple[str, np.dtype[Any]]:
    if dtype not in _DATA_TYPES:
        raise ArgumentTypeError(
            f"{name} is {dtype}, which mlgo does not multiply: "
            "convert it with .astype(numpy.float32), or pass float16 or uint8"
        )
    return _DATA_TYPES[dtype]


def check_dtype(array: Array | PackedRhs, name: str, dtype: np.dtype[Any]) -> None:
    if array.dtype != dtype:
        raise ArgumentTypeError(
            f"{name} is {array.dtype}, and must be {dtype} to go with a: "
            f"convert it with .astype(numpy.{dtype})"
        )


def check_array(array: Array, name: str) -> None:
    if not isinstance(array, np.ndarray | DeviceArray) and not pyopencl_arrays.is_array(array):
        raise ArgumentTypeError(
            f"{name} is a {type(array).__name__}: pass a NumPy array, such as "
            f"numpy.asarray({name}, numpy.float32), an mlgo.DeviceArray or a PyOpenCL array"
        )
    if array.dtype.kind not in "fiu":
        raise ArgumentTypeError(f"{name} is {array.dtype}: convert it with .astype(numpy.float32)")


def check_matrix(array: Array, name: str) -> None:
    check_array(array, name)
    if len(array.shape) < 2:
        raise ArgumentValueError(
            f"{name} has shape {array.shape}, and a matrix needs two axes: for a vector, "
            f"pass {name}.reshape(1, n) or {name}.reshape(n, 1)"
        )


def check_optional(array: Array | None, name: str, shape: Sizes, dtype: np.dtype[Any]) -> None:
    if array is not None:
        check_array(array, name)
        check_dtype(array, name, dtype)
        if array.shape != shape:
            raise ArgumentValueError(f"{name} has shape {array.shape}, and must have {shape}")


def product_shape(a: Sizes, b: Sizes) -> Sizes:
    if a[-1] != b[-2]:
        raise ArgumentValueError(
            f"a has shape {a} and b has {b}: a's {a[-1]} columns must match b's {b[-2]} rows"
            + (". Is b stored transposed?" if a[-1] == b[-1] else "")
        )
    try:
        batch = a[:-2] if len(b) == 2 else np.broadcast_shapes(a[:-2], b[:-2])
    except ValueError:
        raise ArgumentValueError(
            f"a has shape {a} and b has {b}: their batch sizes must be equal, or 1"
        ) from None
    return (*batch, a[-2], b[-1])


def matrix(array: DeviceArray, name: str) -> "_core.Matrix":
    layout = array._geometry.layout()
    if layout is None:
        raise ArgumentValueError(
            f"{name}, of shape {array.shape}, has the strides {array._geometry.strides} on the "
            "device: its rows or its columns must be contiguous, and its matrices evenly spaced"
        )
    return (array._memory, array._geometry.offset, *layout)


def _host_geometry(array: NDArray[Any]) -> Geometry:
    return Geometry(array.shape, tuple(stride // array.itemsize for stride in array.strides))


class Stager:
    """Brings any kind of array to one runtime's device."""

    def __init__(self, stream: _core.Stream, pyopencl_queue: Any) -> None:
        self._stream = stream
        self._queue = pyopencl_queue

    def empty(self, shape: Sizes, dtype: np.dtype[Any]) -> DeviceArray:
        geometry = Geometry.dense(shape)
        memory = self._stream.allocate(min(geometry.size * dtype.itemsize, sys.maxsize))
        return DeviceArray(self._stream, memory, dtype, geometry)

    def check_owner(self, array: DeviceArray | PackedRhs, name: str) -> None:
        if array._stream is not self._stream:
            raise ArgumentValueError(f"{name} belongs to another Runtime: make it with this one")

    def array(self, array: Array, name: str) -> DeviceArray:
        """A dense copy of a host array, or a view of one that is on the device."""
        if isinstance(array, np.ndarray):
            return self._upload(np.require(array, None, ["C", "A"]), Geometry.dense(array.shape))
        if isinstance(array, DeviceArray):
            self.check_owner(array, name)
            return array
        return pyopencl_arrays.borrow(self._stream, self._queue, array, name)

    def row(self, array: Array, name: str) -> DeviceArray:
        """A value for each column, as a matrix of one row."""
        staged = self.array(array, name)
        if not staged._geometry.is_dense:
            raise ArgumentValueError(f"{name} must be contiguous when it is on the device")
        return staged.reshape(1, *staged.shape)

    def input(self, array: Array, name: str, batch: Sizes) -> DeviceArray:
        """`array` repeated over `batch`. The host copies it only if kernels cannot follow it."""
        if isinstance(array, np.ndarray):
            own = _host_geometry(array)
            repeated = own.broadcast(batch)
            compact = own.span <= _MOST_SPAN_PER_ELEMENT * own.size
            if array.flags.aligned and compact and repeated.layout():
                return self._upload(array, repeated)
            if not Geometry.dense(array.shape).broadcast(batch).layout():
                array = np.broadcast_to(array, repeated.shape)
        staged = self.array(array, name)
        return staged._view(staged._geometry.broadcast(batch))

    def _upload(self, array: NDArray[Any], geometry: Geometry) -> DeviceArray:
        flat = as_strided(array, (geometry.span,), (array.itemsize,), writeable=False)
        return DeviceArray(self._stream, self._stream.upload(flat), array.dtype, geometry)
