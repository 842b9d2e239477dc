"""Maps any number of batch axes to the two levels that one launch has."""

import itertools
import operator
from collections.abc import Iterator
from typing import NamedTuple

from mlgo._runtime.geometry import Sizes, remembered


class Level(NamedTuple):
    size: int
    strides: Sizes  # One for each operand.


class Batches(NamedTuple):
    inner: Level
    outer: Level
    rest: tuple[Level, ...]  # Each place in these takes a launch of its own.

    def starts(self) -> Iterator[list[int]]:
        """For each launch, how far into each operand it starts."""
        steps = [[level.strides[i] for level in self.rest] for i in range(len(self.inner.strides))]
        for place in itertools.product(*(range(level.size) for level in self.rest)):
            yield [sum(map(operator.mul, place, strides)) for strides in steps]


@remembered
def arrange(batch: Sizes, strides: tuple[Sizes, ...], last_is_dense: bool = False) -> Batches:
    """Joins neighbouring axes that are evenly spaced in every operand.

    With `last_is_dense`, the last operand cannot have gaps within the inner level.
    """
    levels: list[Level] = []
    for count, steps in zip(batch, zip(*strides, strict=False), strict=False):
        if levels and levels[-1].strides == tuple(count * step for step in steps) and count != 1:
            levels[-1] = Level(levels[-1].size * count, steps)
        elif count != 1:
            levels.append(Level(count, steps))
    single = Level(1, (0,) * len(strides))
    has_inner = levels and not (last_is_dense and levels[-1].strides[-1] != 1)
    inner = levels.pop() if has_inner else single
    levels.sort(key=lambda level: level.size)
    return Batches(inner, levels[-1] if levels else single, tuple(levels[:-1]))
