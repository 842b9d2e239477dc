"""Brings the caller's arrays to the device, and results back."""

import sys
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from mlgo import _core
from mlgo._runtime import pyopencl_arrays
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.dtypes import DType
from mlgo._runtime.errors import ArgumentValueError
from mlgo._runtime.geometry import Geometry, Sizes
from mlgo._runtime.operands import KnownArray
from mlgo._runtime.packed import PackedRhs

# A host view is sent with its gaps, unless that would move this many times its own size.
_MOST_SPAN_PER_ELEMENT = 4


def _host_geometry(array: NDArray[Any]) -> Geometry:
    return Geometry(array.shape, tuple(stride // array.itemsize for stride in array.strides))


class Stager:
    """Serves one runtime's device."""

    def __init__(self, stream: _core.Stream, pyopencl_queue: Any) -> None:
        self._stream = stream
        self._queue = pyopencl_queue

    def empty(self, shape: Sizes, dtype: DType) -> DeviceArray:
        geometry = Geometry.dense(shape)
        memory = self._stream.allocate(min(geometry.size * dtype.itemsize, sys.maxsize))
        return DeviceArray(self._stream, memory, dtype, geometry)

    def check_owner(self, array: DeviceArray | PackedRhs, name: str) -> None:
        owner = (
            array._on_device(self._stream).stream if isinstance(array, PackedRhs) else array._stream
        )
        if owner is not self._stream:
            raise ArgumentValueError(f"{name} belongs to another Runtime: make it with this one")

    def array(self, array: KnownArray, name: str) -> DeviceArray:
        """A dense copy of a host array, or a view of one that is on the device."""
        if isinstance(array, np.ndarray):
            return self._upload(np.require(array, None, ["C", "A"]), Geometry.dense(array.shape))
        if isinstance(array, DeviceArray):
            self.check_owner(array, name)
            return array
        return pyopencl_arrays.borrow(self._stream, self._queue, array, name)

    def dense(self, array: KnownArray, name: str) -> DeviceArray:
        staged = self.array(array, name)
        if not staged._geometry.is_dense:
            raise ArgumentValueError(f"{name} must be contiguous when it is on the device")
        return staged

    def input(self, array: KnownArray, name: str, batch: Sizes, lacks: Sizes = ()) -> DeviceArray:
        """Matrices repeated over `batch`. The host copies them only if kernels cannot follow."""
        if isinstance(array, np.ndarray) and array.size and array.flags.aligned:
            own = _host_geometry(array)
            repeated = own.with_axes(lacks).broadcast(batch)
            if own.span <= _MOST_SPAN_PER_ELEMENT * own.size and own.with_axes(lacks).layout():
                return self._upload(array, own)._view(repeated)
        staged = self.array(array, name)
        return staged._view(staged._geometry.with_axes(lacks).broadcast(batch))

    def indices(self, array: KnownArray, batch: Sizes) -> DeviceArray:
        """An index for each product of `batch`, as matrices of one element."""
        if isinstance(array, np.ndarray):
            array = np.broadcast_to(array, batch)
        return self.input(array, "indices", batch, (-1, -1))

    def like(self, array: KnownArray, name: str, result: DeviceArray) -> DeviceArray:
        """An array with the strides of `result`."""
        wanted = result._geometry._replace(offset=0)
        if isinstance(array, np.ndarray) and not wanted.is_dense:
            flat = np.zeros(wanted.span, array.dtype)
            strides = [step * flat.itemsize for step in wanted.strides]
            as_strided(flat, array.shape, strides)[...] = array
            return self._upload(flat, wanted)
        staged = self.array(array, name)
        if not staged._geometry.is_laid_out_as(wanted):
            raise ArgumentValueError(
                f"{name} has the strides {staged._geometry.strides} on the device, and must have "
                f"those of the result, {wanted.strides}"
            )
        return staged

    def result(
        self, shape: Sizes, dtype: DType, c: KnownArray | None, out: KnownArray | None
    ) -> DeviceArray:
        """Where the kernel writes. It holds the values of `c`, if there is one."""
        if isinstance(out, np.ndarray):
            if not out.flags.writeable:
                raise ArgumentValueError("out is read-only: pass an array that can be written")
        elif out is not None:
            if c is not None and not self.are_same(c, out):
                raise ArgumentValueError("with out on the device, c must be the same array as out")
            return self.array(out, "out")
        if c is None:
            return self.empty(shape, dtype)
        staged = self.array(c, "c")
        return staged if isinstance(c, np.ndarray) else staged._copy()

    def are_same(self, c: KnownArray, out: KnownArray) -> bool:
        """Whether both are views of the same elements."""
        if isinstance(c, np.ndarray) and isinstance(out, np.ndarray):
            return c.ctypes.data == out.ctypes.data and c.strides == out.strides
        if isinstance(c, np.ndarray) or isinstance(out, np.ndarray):
            return False
        return c is out or self.array(c, "c")._is(self.array(out, "out"))

    def deliver(self, result: DeviceArray, like: KnownArray) -> KnownArray:
        """The result, as the same kind of array as `like`."""
        if isinstance(like, np.ndarray):
            return result.numpy()
        if isinstance(like, DeviceArray):
            return result
        lent: KnownArray = pyopencl_arrays.lend(self._queue, result)
        return lent

    def fill(self, out: KnownArray, result: DeviceArray) -> None:
        if isinstance(out, np.ndarray):
            out[...] = result.numpy()
        elif not isinstance(out, DeviceArray):
            pyopencl_arrays.mark_written(self._queue, out)

    def _upload(self, array: NDArray[Any], geometry: Geometry) -> DeviceArray:
        flat = as_strided(array, (geometry.span,), (array.itemsize,), writeable=False)
        memory = self._stream.upload(flat.view(np.uint8))
        return DeviceArray(self._stream, memory, array.dtype, geometry)
