"""Runs the tuner, and spends what it leaves of the budget on more of the built-in spread."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlgo._errors import Error
from mlgo._training.learning.device import DeviceVerbs

_MOST_SHAPES = 1600
#: Twice the shapes take about this share of the time so far, as the kernels are built by then.
_DOUBLING_COST = 0.7


def measure(verbs: DeviceVerbs, files: Sequence[Path], **options: object) -> dict[str, Any]:
    """The tuner's last report, with the whole budget. With no files it measures the spread."""
    start = time.monotonic()
    tuned = _tune(verbs, files, options)
    budget = tuned["budget_seconds"]
    shapes = len({tuple(case[size] for size in "mnkb") for case in tuned["best"]})
    while budget and not files and tuned["search"]["share"] >= 1 and 2 * shapes <= _MOST_SHAPES:
        spent = time.monotonic() - start
        if budget - spent < _DOUBLING_COST * spent:
            break
        shapes *= 2
        tuned = _tune(verbs, files, options | {"spread": shapes, "budget": f"{budget - spent:.3f}"})
    return tuned | {"budget_seconds": budget}


def _tune(verbs: DeviceVerbs, files: Sequence[Path], options: dict[str, object]) -> dict[str, Any]:
    tuned = verbs.tune(files, **options)
    if tuned is None:
        raise Error("tuning did not finish, so nothing was written")
    return tuned
