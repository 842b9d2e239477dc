"""Where an array's elements lie in its buffer. Strides and offsets count elements."""

import math
import operator
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, SupportsIndex

from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError

Sizes = tuple[int, ...]

# A model meets the same few geometries on every step, and working one out costs more than a launch.
remembered = lru_cache(maxsize=4096)


def as_sizes(values: Iterable[SupportsIndex]) -> Sizes:
    """Plain integers: 2.0 equals 2, so it would be remembered in its place."""
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        raise ArgumentTypeError(f"expected an integer for each axis, saw {values!r}") from None


class Layout(NamedTuple):
    """The strides of a matrix that a kernel can follow."""

    transposed: bool
    ld: int


class Geometry(NamedTuple):
    shape: Sizes
    strides: Sizes
    offset: int = 0

    @staticmethod
    @remembered
    def dense(shape: Sizes, offset: int = 0) -> "Geometry":
        return Geometry(shape, tuple(math.prod(shape[i + 1 :]) for i in range(len(shape))), offset)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    @remembered
    def span(self) -> int:
        """The elements from the first to the last, gaps included."""
        return 1 + sum((size - 1) * stride for size, stride in self._axes()) if self.size else 0

    @property
    @remembered
    def is_dense(self) -> bool:
        return self.is_laid_out_as(Geometry.dense(self.shape))

    def _axes(self) -> list[tuple[int, int]]:
        """Size and stride, for the axes whose stride matters."""
        return [axis for axis in zip(self.shape, self.strides, strict=True) if axis[0] > 1]

    @remembered
    def layout(self) -> Layout | None:
        """The last two axes as a matrix, if the strides allow."""
        rows, columns = self.shape[-2:]
        if not self.size:
            return Layout(False, max(columns, 1))
        if any(stride < 0 for _, stride in self._axes()):
            return None
        down, across = self.strides[-2:]
        if (columns == 1 or across == 1) and (rows == 1 or down >= columns):
            return Layout(False, down if rows > 1 else columns)
        if (rows == 1 or down == 1) and across >= rows:
            return Layout(True, across)
        return None

    def is_laid_out_as(self, other: "Geometry") -> bool:
        return not self.size or self._axes() == other._axes()

    @remembered
    def with_axes(self, axes: Sizes) -> "Geometry":
        """Inserts an axis of one element at each place in turn. Places count back from −1."""
        shape, strides = list(self.shape), list(self.strides)
        for axis in axes:
            strides.insert(len(shape) + 1 + axis, 0)
            shape.insert(len(shape) + 1 + axis, 1)
        return Geometry(tuple(shape), tuple(strides), self.offset)

    @remembered
    def broadcast(self, batch: Sizes) -> "Geometry":
        """Repeats the matrices over `batch`, by NumPy's rules."""
        own = Geometry(self.shape[:-2], self.strides[:-2])
        kept = (stride if size > 1 else 0 for size, stride in zip(*own[:2], strict=True))
        added = (0,) * (len(batch) - len(own.shape))
        return Geometry(batch + self.shape[-2:], (*added, *kept, *self.strides[-2:]), self.offset)

    def permute(self, axes: Sizes) -> "Geometry":
        count = len(self.shape)
        if sorted(axis + count if axis < 0 else axis for axis in axes) != list(range(count)):
            raise ArgumentValueError(f"{axes} does not name each of the {count} axes once")
        shape = tuple(self.shape[axis] for axis in axes)
        return Geometry(shape, tuple(self.strides[axis] for axis in axes), self.offset)

    def reshape(self, shape: Sizes) -> "Geometry":
        if not self.is_dense:
            raise ArgumentValueError("only a dense row-major array can be reshaped: slice it after")
        if math.prod(shape) != self.size or any(size < 0 for size in shape):
            raise ArgumentValueError(f"cannot reshape {self.shape} to {shape}: give every size")
        return Geometry.dense(shape, self.offset)

    def select(self, keys: tuple[SupportsIndex | slice, ...]) -> "Geometry":
        if len(keys) > len(self.shape):
            raise IndexError(f"{len(keys)} indices for an array of shape {self.shape}")
        shape, strides, offset = [], [], self.offset
        for key, size, stride in zip(keys, self.shape, self.strides, strict=False):
            if isinstance(key, slice):
                taken = range(size)[key]
                if taken.step < 0:
                    raise ArgumentValueError("an array on the device cannot be sliced backwards")
                shape.append(len(taken))
                strides.append(stride * taken.step)
                offset += stride * taken.start if taken else 0
            elif isinstance(key, SupportsIndex):
                offset += stride * range(size)[operator.index(key)]
            else:
                raise ArgumentTypeError(f"an index is an integer or a slice, not {key!r}")
        rest = slice(len(keys), None)
        return Geometry((*shape, *self.shape[rest]), (*strides, *self.strides[rest]), offset)
