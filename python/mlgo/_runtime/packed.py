"""Packed weights, and their way through files and pickles."""

import math
import os
import threading
from typing import Any, NamedTuple

import numpy as np

from mlgo import _core
from mlgo._runtime import dtypes
from mlgo._runtime.geometry import Sizes


class Stored(NamedTuple):
    """The arrays in which block-quantised weights were given."""

    format: str
    parts: tuple[tuple[Sizes, np.dtype[Any]], ...]


class OnDevice(NamedTuple):
    stream: _core.Stream
    weights: _core.Weights


class PackedRhs:
    """Weights packed once by `Runtime.pack` or `pack_blocks`, which then serve every m.

    Their shape ends in (k, n), as that of any `b` does. Block-quantised weights stand for float32.
    Those from a pickle or a deep copy wait on the host, and go to the first runtime that uses them.
    """

    def __init__(
        self,
        place: OnDevice | _core.Saved,
        dtype: np.dtype[Any],
        shape: Sizes,
        stored: Stored | None = None,
    ) -> None:
        self._place = place
        self._dtype = dtype
        self._shape = shape
        self._stored = stored
        self._loading = threading.Lock()

    @property
    def format(self) -> str | None:
        """That of block-quantised weights, such as "q4_k"."""
        return self._stored.format if self._stored else None

    @property
    def shape(self) -> Sizes:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def nbytes(self) -> int:
        """Device memory held."""
        return self._place.weights.nbytes if isinstance(self._place, OnDevice) else 0

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that `Runtime.load_packed` reads, on any device."""
        _core.replace_file(path, self._saved())

    def __reduce__(self) -> tuple[Any, ...]:
        return restored, (self._saved(),)

    def __copy__(self) -> "PackedRhs":
        return PackedRhs(self._place, self._dtype, self._shape, self._stored)

    def __repr__(self) -> str:
        kind = f"format={self.format!r}" if self.format else f"dtype={self._dtype}"
        return f"PackedRhs(shape={self._shape}, {kind})"

    def _on_device(self, stream: _core.Stream) -> OnDevice:
        """Where they are, after loading them into `stream` if they were waiting on the host."""
        if isinstance(place := self._place, OnDevice):
            return place
        with self._loading:
            if isinstance(self._place, _core.Saved):
                self._place = OnDevice(stream, stream.load_packed(self._place))
            return self._place

    def _saved(self) -> bytes:
        if isinstance(place := self._place, OnDevice):
            return place.stream.save_packed(place.weights, self._shape[:-2])
        return place.data


# Pickles hold this function's module and name, so both must stay.
def restored(data: bytes) -> PackedRhs:
    saved = _core.Saved(data)
    element, axes, k, n, group_size, scale_type, has_zero_points = saved.description
    shape, rows = (*axes, k, n), (*axes, n)
    parts: list[tuple[Sizes, np.dtype[Any]]]
    if element in _core.GGUF_FORMATS:
        weights, size = _core.GGUF_FORMATS[element]
        parts = [((*rows, k // weights * size), dtypes.UINT8)]
    elif element in _core.GROUP_FORMATS:
        bits, groups = _core.GROUP_FORMATS[element], math.ceil(k / group_size)
        parts = [
            ((*rows, groups, group_size * bits // 8), dtypes.UINT8),
            ((*rows, groups), dtypes.of_element(scale_type)),
        ]
        if has_zero_points:
            parts.append(((*rows, math.ceil(groups * bits / 8)), dtypes.UINT8))
    else:
        return PackedRhs(saved, dtypes.of_element(element), shape)
    return PackedRhs(saved, dtypes.FLOAT32, shape, Stored(element, tuple(parts)))
