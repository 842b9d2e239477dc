"""The rows of the report's tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._core import Choice
from mlgo._training.arrays import Floats
from mlgo._training.score import Outcome, geomean

_WORST_SHOWN = 10
_COSTLIEST_SHOWN = 25


@dataclass(frozen=True)
class ClassGain:
    name: str
    shapes: int
    timed: int = 0  #: Shapes on which both the baseline's choice and the trees' have a time.
    baseline: float = 0  #: Best time / the baseline's, in geomean.
    trees: float = 0


@dataclass(frozen=True)
class Miss:
    """A shape that does not get its fastest kernel."""

    shape: list[int]
    chosen: Choice | None
    chosen_us: float | None
    best: Choice
    best_us: float


@dataclass(frozen=True)
class Cost:
    """One shape's part in a program's time."""

    shape: list[int]
    kind: str  #: Its data type and use of the RHS.
    calls: int
    chosen: Choice | None
    time_us: float  #: Of one call.
    runner_up: Choice | None  #: The fastest of the other candidates.
    runner_up_us: float

    @property
    def total_us(self) -> float:
        return self.calls * self.time_us

    @property
    def gflops(self) -> float:
        return 2 * math.prod(self.shape) / self.time_us / 1e3


@dataclass(frozen=True)
class Profile:
    device: str
    costliest: list[Cost]
    total_us: float
    shapes: int
    unmeasured: int


def profiles(outcomes: Sequence[Outcome]) -> Iterator[Profile]:
    for device in dict.fromkeys(each.timings.device for each in outcomes):
        ours = [each for each in outcomes if each.timings.device == device]
        totals = [
            (total, place, row)
            for place, each in enumerate(ours)
            for row, total in enumerate((each.timings.counts * each.times).tolist())
        ]
        known = sorted((each for each in totals if math.isfinite(each[0])), reverse=True)
        costs = [_cost(ours[place], row) for _, place, row in known[:_COSTLIEST_SHOWN]]
        if costs:
            total_us = sum(each[0] for each in known)
            yield Profile(str(device), costs, total_us, len(known), len(totals) - len(known))


def _cost(outcome: Outcome, row: int) -> Cost:
    timings, chosen = outcome.timings, outcome.choices[row]
    others = np.where(
        [it.choice == chosen for it in timings.candidates], np.inf, timings.times[row]
    )
    second = int(others.argmin())
    return Cost(
        timings.shapes[row].tolist(),
        f"{timings.dtype}, {timings.rhs}",
        int(timings.counts[row]),
        chosen,
        outcome.times[row],
        timings.candidates[second].choice if np.isfinite(others[second]) else None,
        others[second],
    )


def gains(outcome: Outcome, baseline: Floats) -> Iterator[ClassGain]:
    best, chosen = outcome.timings.best, outcome.times
    classes = np.array(_core.shape_classes(outcome.timings.shapes))
    groups = {name: classes == name for name in _core.SHAPE_CLASSES} | {"all": best > 0}
    for name, members in groups.items():
        both = members & np.isfinite(chosen) & np.isfinite(baseline)
        shares = [geomean(best[both] / times[both]) for times in (baseline, chosen) if both.any()]
        if members.any():
            yield ClassGain(name, int(members.sum()), int(both.sum()), *shares)


def worst_shapes(outcome: Outcome) -> list[Miss]:
    timings = outcome.timings
    best = timings.best
    ratios = best / outcome.times
    # Unmeasured choices are shown too, but never crowd out the measured ones.
    order = np.argsort(ratios, kind="stable")
    losers = order[(ratios[order] > 0) & (ratios[order] < 1)]
    return [
        Miss(
            timings.shapes[row].tolist(),
            outcome.choices[row],
            outcome.times[row] if ratios[row] > 0 else None,
            timings.candidates[timings.times[row].argmin()].choice,
            best[row],
        )
        for row in [*losers[:_WORST_SHOWN], *order[ratios[order] == 0][:_WORST_SHOWN]]
    ]
