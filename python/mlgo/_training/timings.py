"""The one form that every kind of measurement takes: a table of shapes by candidates."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from mlgo import _core
from mlgo._core import FAMILIES, Choice, printable
from mlgo._errors import Error
from mlgo._training.arrays import Floats, Ints, Mask

#: A table holds a time for every shape and candidate. One that is larger than this (128 MiB)...
_CELLS_OF_ANY_DENSITY = 1 << 24
#: ...must have a measurement in one of every so many, so that memory follows the input's size.
_MOST_CELLS_A_TIME = 500


def check_table_size(device: Device, shapes: int, candidates: int, times: int) -> None:
    _core.check_shape_count(shapes)
    if shapes * candidates > max(_CELLS_OF_ANY_DENSITY, _MOST_CELLS_A_TIME * times):
        raise Error(
            f"{device}: {times:,} times are too few to compare {candidates:,} candidates on "
            f"{shapes:,} shapes. The limit for a table this large is one time for every "
            f"{_MOST_CELLS_A_TIME} pairs: measure the same candidates on many shapes"
        )


def one_line(choice: Choice) -> str:
    return str(choice).replace("\n", " ")


@dataclass(frozen=True)
class Candidate:
    """A choice, and what the tuner knew of it."""

    choice: Choice
    layout: str = ""  #: Of the packed RHS. Empty where the measurements do not say.
    portable: bool = True
    local_bytes: int = 0
    work_group: int = 0
    source: str = ""  #: A hash of the kernel sources.

    @classmethod
    def from_elsewhere(cls, choice: Choice, dtype: str) -> Candidate:
        """With what its kernel's description says of it."""
        return cls(choice, "", _core.is_portable(choice, dtype), *_core.choice_needs(choice, dtype))

    @property
    def family(self) -> int:
        return FAMILIES.index(self.choice.family)

    def __str__(self) -> str:
        return f"{self.choice.config} {self.choice.launch}"


@dataclass(frozen=True)
class Device:
    """Where times were taken. Measurements from elsewhere give only the IP."""

    ip: str
    name: str = ""
    family: str = ""
    is_gpu: bool = True
    driver: str = ""
    pose: str = ""  #: `MLGO_POSE`, if it posed as another device.

    def __str__(self) -> str:
        name = self.name or self.ip
        return printable(f"{name} (driver {self.driver})" if self.driver else name)


@dataclass(frozen=True, eq=False)
class Timings:
    """The times of one device, data type and RHS use."""

    device: Device
    dtype: str
    rhs: str
    shapes: Ints  #: Rows of m, n, k, b.
    counts: Floats  #: The weight of each shape.
    candidates: tuple[Candidate, ...]
    times: Floats  #: Microseconds, a row for each shape. Infinite where there is no measurement.
    faulty: frozenset[Choice] = frozenset()  #: Wrong, crashed, hung or unbuildable on this device.
    #: Whether A and B were transposed, for the shapes where one was.
    transposed: Mapping[tuple[int, ...], list[bool]] = field(default_factory=dict)
    weighs_by_time: bool = False  #: A shape weighs as its count times its time, not its count.

    @classmethod
    def from_rows(
        cls, device: Device, dtype: str, rhs: str, candidates: Sequence[Candidate], rows: ArrayLike
    ) -> Timings:
        """Gathers rows of m, n, k, b, count, place in `candidates` and time.

        Their order does not matter. Repeats give their median.
        """
        table = np.asarray(rows, float)
        shapes, row = np.unique(table[:, :4].astype(np.int64), axis=0, return_inverse=True)
        row = row.reshape(-1)
        places, times = table[:, 5].astype(np.int64), table[:, 6]
        used = sorted(np.unique(places).tolist(), key=lambda place: str(candidates[place]))
        check_table_size(device, len(shapes), len(used), len(table))
        column_of = np.zeros(len(candidates), np.int64)
        column_of[used] = np.arange(len(used))

        cell = row * len(used) + column_of[places]
        order = np.lexsort((times, cell))
        cells, first, repeats = np.unique(cell[order], return_index=True, return_counts=True)
        medians = np.full((len(shapes), len(used)), np.inf)
        medians.flat[cells] = times[order[first + (repeats - 1) // 2]]
        counts = np.ones(len(shapes))
        np.maximum.at(counts, row, table[:, 4])
        return cls(
            device, dtype, rhs, shapes, counts, tuple(candidates[at] for at in used), medians
        )

    @property
    def measured(self) -> Mask:
        return np.isfinite(self.times)

    @property
    def has_launch_parameters(self) -> bool:
        return any(str(each.choice) != each.choice.config for each in self.candidates)

    @property
    def best(self) -> Floats:
        best: Floats = self.times.min(axis=1)
        return best

    @property
    def weights(self) -> Floats:
        return self.counts * self.best if self.weighs_by_time else self.counts

    @property
    def tempered_weights(self) -> Floats:
        """Half by weight and half alike for every shape, with a mean of 1."""
        weights = self.weights
        return np.asarray((1 + weights / weights.mean()) / 2)

    def regret(self) -> Floats:
        """The share of the best speed that each candidate gives up: 0 if best, 1 if unmeasured."""
        return 1 - self.best[:, None] / self.times

    def with_shapes(self, rows: Ints | Mask) -> Timings:
        return replace(
            self, shapes=self.shapes[rows], counts=self.counts[rows], times=self.times[rows]
        )

    def with_candidates(self, keep: ArrayLike) -> Timings:
        """Drops the other candidates, and the shapes that only they measured."""
        columns = np.flatnonzero(keep)
        kept = tuple(self.candidates[column] for column in columns)
        narrower = replace(self, candidates=kept, times=self.times[:, columns])
        return narrower.with_shapes(np.flatnonzero(narrower.measured.any(axis=1)))

    def matching(self, pattern: str | None) -> Timings:
        """Keeps the candidates in whose printed config and launch the expression is found."""
        if pattern is None:
            return self
        try:
            expression = re.compile(pattern)
        except re.error as error:
            raise Error(f"'{pattern}' is not a regular expression: {error}") from error
        keep = [expression.search(str(each)) is not None for each in self.candidates]
        if not any(keep):
            raise Error(f"{self}: no candidate matches '{pattern}'. One is '{self.candidates[0]}'")
        return self.with_candidates(keep)

    def __str__(self) -> str:
        return f"{printable(self.device.ip)} {self.dtype}, {self.rhs} RHS"
