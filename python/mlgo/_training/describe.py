"""Richer features than a `.mlgo` tree has, so that it inherits trends rather than accidents."""

from collections.abc import Sequence

import numpy as np

from mlgo import _core
from mlgo._training.arrays import Floats, Ints
from mlgo._training.probes import alignment
from mlgo._training.timings import Candidate

#: Rows and columns of C that a work-group might own. Speed steps with the number of such tiles.
_TILES = ((4, 32), (8, 64), (8, 128), (16, 64), (16, 128), (32, 256), (64, 64), (128, 128))


def describe_shapes(shapes: Ints) -> Floats:
    tiles = [np.ceil(shapes[:, :2] / tile).prod(axis=1) * shapes[:, 3] for tile in _TILES]
    return np.column_stack([_sizes(shapes), *np.log2(tiles)]).astype(np.float32)


class Pairs:
    """Describes a candidate on a shape in terms that carry over to other candidates.

    That speed steps with each wave of work-groups is then learned once, from all of them.
    """

    def __init__(self, candidates: Sequence[Candidate], dtype: str) -> None:
        fields = [_core.choice_fields(each.choice) for each in candidates]
        names = sorted({name for each in fields for name in each})
        self._fields = np.array([[each.get(name, 0) for name in names] for each in fields], float)
        self._steps = np.array([_steps(each.choice, dtype) for each in candidates], float)

    def describe(self, shapes: Ints, columns: Ints) -> Floats:
        """A row for each shape, with the candidate whose place is in the same row of `columns`."""
        m, n, k, b = shapes.T
        rows, width, k0, splits, block = self._steps[columns].T
        down, across = np.ceil(m / rows), np.ceil(n / width)
        filled = [m / (down * rows), n / (across * width)]
        work = [down * across * b * splits, k / (k0 * splits), block, rows * width]
        return np.column_stack([_sizes(shapes), self._fields[columns], *filled, *work])


def _sizes(shapes: Ints) -> Floats:
    m, n, k, b = np.log2(shapes).T
    volumes = [m + b, m + n + b, m + k + b, n + k, m + n + k + b]
    ratios = [m - n, m - k, n - k, m + b - n]
    return np.column_stack([m, n, k, b, *volumes, *ratios, np.log2(alignment(shapes[:, :3]))])


def _steps(choice: _core.Choice, dtype: str) -> list[int]:
    """A work-group's rows and columns, its step in K, the splits of K, and a work-item's share."""
    fields = _core.choice_fields(choice)
    rows, width = _core.choice_tile(choice, dtype)
    steps = (rows, width, fields["k0"], fields.get("split_k", 1), fields["m0"] * fields["n0"])
    return [max(step, 1) for step in steps]
