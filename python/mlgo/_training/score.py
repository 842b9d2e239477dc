"""Best time / chosen time, with the choices made by the library's own evaluator."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._core import Choice, Heuristics
from mlgo._training.arrays import Floats
from mlgo._training.timings import Timings


@dataclass(frozen=True)
class Score:
    """1.0 is perfect. The figures are None if no choice was measured."""

    geomean: float | None
    p5: float | None
    worst: float | None
    weighted: float | None  #: Of total times, with each shape run as often as its count.
    shapes: int
    unmeasured: int  #: Shapes whose choice has no time. They are not in the figures.

    def __str__(self) -> str:
        if self.geomean is None:
            return f"no choice was measured, on {self.shapes} shapes"
        text = f"geomean {self.geomean:.2%}, p5 {self.p5:.1%}, worst {self.worst:.1%}"
        if self.unmeasured:
            return (
                f"{text}, on {self.shapes - self.unmeasured} shapes; {self.unmeasured} unmeasured"
            )
        return f"{text}, on {self.shapes} shapes"


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the trees of one IP choose for each shape of a table."""

    timings: Timings
    ip: str
    dtype: str  #: Of the trees, which may stand in for those of the timings' type.
    choices: list[Choice | None]
    times: Floats  #: Infinite where the choice was not measured.

    @classmethod
    def of(cls, trees: Heuristics, ip: str, timings: Timings, dtype: str = "") -> Outcome:
        dtype = dtype or timings.dtype
        choices = _core.choose_all(trees, ip, dtype, timings.rhs, timings.shapes)
        return cls.with_choices(timings, ip, dtype, choices)

    @classmethod
    def of_shipped(cls, timings: Timings, ip: str | None = None) -> Outcome:
        """What the device runs with no trees of its user's. `ip` names another device."""
        device = timings.device
        names = (ip, "") if ip and ip != device.ip else (device.ip, device.family)
        choices = _core.choose_shipped(
            *names, device.is_gpu, timings.dtype, timings.rhs, timings.shapes
        )
        return cls.with_choices(timings, names[0], timings.dtype, choices)

    @classmethod
    def with_choices(
        cls, timings: Timings, ip: str, dtype: str, choices: list[Choice | None]
    ) -> Outcome:
        column_of: dict[Choice | None, int] = {
            each.choice: column for column, each in enumerate(timings.candidates)
        }
        columns = np.array([column_of.get(choice, -1) for choice in choices])
        times = np.where(columns >= 0, timings.times[np.arange(len(columns)), columns], np.inf)
        return cls(timings, ip, dtype, choices, times)


def score_of(outcomes: Sequence[Outcome]) -> Score:
    best = np.concatenate([each.timings.best for each in outcomes])
    counts = np.concatenate([each.timings.counts for each in outcomes])
    chosen = np.concatenate([each.times for each in outcomes])
    known = np.isfinite(chosen)
    if not known.any():
        return Score(None, None, None, None, len(known), len(known))
    ratios = best[known] / chosen[known]
    return Score(
        geomean(ratios),
        float(np.percentile(ratios, 5)),
        float(ratios.min()),
        float((counts[known] * best[known]).sum() / (counts[known] * chosen[known]).sum()),
        len(known),
        int((~known).sum()),
    )


def geomean(ratios: Floats) -> float:
    return float(np.exp(np.log(ratios).mean()))
