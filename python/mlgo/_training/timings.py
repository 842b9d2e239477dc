"""The one form that every kind of measurement takes: a table of shapes by candidates."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mlgo._core import FAMILIES, Choice
from mlgo._errors import Error
from mlgo._training.arrays import Floats, Ints, Mask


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
    def from_elsewhere(cls, choice: Choice) -> Candidate:
        """With the traits that the printed choice gives away."""
        fields = cls(choice).fields()
        portable = not fields.get("export_cl_image") and not fields.get("async")
        sides = [max(value, 1) for name, value in fields.items() if name.startswith("lws")]
        return cls(choice, portable=portable, work_group=math.prod(sides))

    def fields(self) -> dict[str, int]:
        """What is printed, as numbers: `lws=16x4` gives lws and lws_1, and a name gives a flag."""
        fields = {self.choice.family: 1}
        for name, value in re.findall(r"(\w+)(?:: |=)(\w+)", str(self)):
            if not value[0].isdigit():
                fields[value] = 1
                continue
            for axis, side in enumerate(value.split("x")):
                fields[f"{name}_{axis}" if axis else name] = int(side)
        return fields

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

    def __str__(self) -> str:
        name = self.name or self.ip
        return f"{name} (driver {self.driver})" if self.driver else name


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
    def best(self) -> Floats:
        best: Floats = self.times.min(axis=1)
        return best

    @property
    def tempered_weights(self) -> Floats:
        """Half by count and half alike for every shape, with a mean of 1."""
        return np.asarray((1 + self.counts / self.counts.mean()) / 2)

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
        return f"{self.device.ip} {self.dtype}, {self.rhs} RHS"
