"""What rounds of timings show. Each round times two choices back to back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlgo._training.arrays import Floats
from mlgo._training.learning.device import Call

ROUNDS = 9
#: After so many, a choice can no longer win.
MOST_LOSSES = 2
#: A win is at least this large in all rounds but one...
_LEAST_LEAD = 1.02
#: ...and this large in most.
_USUAL_LEAD = 1.04


@dataclass(frozen=True)
class Gain:
    """Time with the trees that were in use / time with the new ones, on the tuned shapes."""

    rhs: str
    geomean: float
    shapes: int  #: That it is taken over.
    dtype: str
    interval: tuple[float, float]  #: Holds the true geomean 96 times in 100.
    total_time: float  #: With each shape run as often as its count.
    total_time_interval: tuple[float, float]
    changed: int  #: Shapes with a new choice. The others gain exactly nothing.

    @property
    def is_better(self) -> bool:
        return self.interval[0] > 1


def interval_of(speedups: Floats) -> tuple[float, float]:
    """For their median, whatever the noise is like.

    It misses only if eight or nine of nine rounds fall on one side: 20 times in 512.
    """
    ordered = np.sort(speedups)
    return float(ordered[1]), float(ordered[-2])


def wins(speedups: Floats) -> bool:
    if len(speedups) < ROUNDS:
        return False
    return interval_of(speedups)[0] > _LEAST_LEAD and bool(np.median(speedups) > _USUAL_LEAD)


def nearly_wins(speedups: Floats) -> bool:
    return not wins(speedups) and bool(len(speedups) > 0 and np.median(speedups) > _USUAL_LEAD)


def loses(speedups: Floats) -> bool:
    return bool(len(speedups) > 0 and np.median(speedups) < 1 / _LEAST_LEAD)


def geomeans(calls: Sequence[Call], shapes: int) -> Floats:
    """For each round, over the calls and as many unchanged shapes as make up `shapes`."""
    logs = np.log([call.speedups for call in calls]).reshape(-1, ROUNDS)
    return np.asarray(np.exp(logs.sum(axis=0) / shapes))


def gain_of(changed: Sequence[tuple[Call, float]], others_us: Floats, dtype: str, rhs: str) -> Gain:
    """From the changed calls with their counts, and the total time of each other shape."""
    shapes = len(changed) + len(others_us)
    before, after = np.full(ROUNDS, others_us.sum()), np.full(ROUNDS, others_us.sum())
    for call, count in changed:
        before += count * np.array(call.before_us)
        after += count * np.array(call.after_us)
    means, totals = geomeans([call for call, _ in changed], shapes), before / after
    return Gain(
        rhs,
        float(np.median(means)),
        shapes,
        dtype,
        interval_of(means),
        float(np.median(totals)),
        interval_of(totals),
        len(changed),
    )
