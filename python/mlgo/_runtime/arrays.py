"""Arrays that stay on the device."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from mlgo import _core
from mlgo._runtime.errors import ArgumentValueError
from mlgo._runtime.geometry import Geometry, Sizes, as_sizes


class DeviceArray:
    """An array in device memory, from `Runtime.to_device`, `Runtime.empty` or a product.

    Indexing, transposing and reshaping give views of the same memory.
    """

    def __init__(
        self, stream: _core.Stream, memory: _core.Memory, dtype: np.dtype[Any], geometry: Geometry
    ) -> None:
        self._stream = stream
        self._memory = memory
        self._dtype = dtype
        self._geometry = geometry

    @property
    def shape(self) -> Sizes:
        return self._geometry.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def T(self) -> "DeviceArray":
        return self.transpose()

    def transpose(self, *axes: int) -> "DeviceArray":
        """Puts the axes in the given order, or reverses them."""
        order = as_sizes(axes or reversed(range(len(self.shape))))
        return self._view(self._geometry.permute(order))

    def reshape(self, *shape: int) -> "DeviceArray":
        return self._view(self._geometry.reshape(as_sizes(shape)))

    def __getitem__(
        self, key: SupportsIndex | slice | tuple[SupportsIndex | slice, ...]
    ) -> "DeviceArray":
        return self._view(self._geometry.select(key if isinstance(key, tuple) else (key,)))

    def numpy(self) -> NDArray[Any]:
        """Waits for the work before it, and returns a copy on the host."""
        geometry, item = self._geometry, self._dtype.itemsize
        flat = np.empty(geometry.span, self._dtype)
        self._stream.read(self._memory, geometry.offset * item, flat.view(np.uint8))
        if geometry.is_dense:
            return flat.reshape(self.shape)
        return as_strided(flat, self.shape, [stride * item for stride in geometry.strides]).copy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentValueError("an array on the device cannot reach the host without a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self._dtype})"

    def _view(self, geometry: Geometry) -> "DeviceArray":
        return DeviceArray(self._stream, self._memory, self._dtype, geometry)

    def _copy(self) -> "DeviceArray":
        geometry, item = self._geometry, self._dtype.itemsize
        memory = self._stream.copy(self._memory, geometry.offset * item, geometry.span * item)
        return DeviceArray(self._stream, memory, self._dtype, geometry._replace(offset=0))

    def _is(self, other: "DeviceArray") -> bool:
        """Whether the two are views of the very same elements."""
        return self._memory.handle == other._memory.handle and self._geometry == other._geometry

    def _overlaps(self, other: "DeviceArray") -> bool:
        """Whether the two share a byte."""
        if self._memory.handle != other._memory.handle:
            return False
        origin = np.empty(1, np.uint8)
        return bool(np.shares_memory(self._addresses(origin), other._addresses(origin)))

    def _addresses(self, origin: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A host view that lies from `origin` as this does in its buffer. It must not be read."""
        (shape, strides, offset), item = self._geometry, self._dtype.itemsize
        first = as_strided(origin, (2,), (offset * item,))[1:]
        return as_strided(first, (*shape, item), (*(step * item for step in strides), 1))
