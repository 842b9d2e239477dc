"""The rows of the report's tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._core import Choice
from mlgo._training.arrays import Floats
from mlgo._training.score import Outcome, geomean

_WORST_SHOWN = 10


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
