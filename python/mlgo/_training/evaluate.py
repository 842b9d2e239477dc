"""`mlgo.evaluate`."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from mlgo import _core
from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._training.files import Inputs, StrPath, as_paths
from mlgo._training.readers import read_timings
from mlgo._training.score import Outcome, Score, score_of
from mlgo._training.timings import Timings, one_line

_log = logging.getLogger("mlgo")
_CHOICES_SHOWN = 5


@dataclass(frozen=True)
class SetScore:
    """The score on one device, data type and RHS use."""

    device: str
    ip: str  #: Of the trees that answered.
    dtype: str
    rhs: str
    score: Score
    unmeasured_choices: dict[str, int]  #: With the number of shapes that got each.


@dataclass(frozen=True)
class Evaluation(Score):
    """The score over all the measurements, and over each part."""

    sets: list[SetScore]


def evaluate(
    mlgo_file: StrPath | Heuristics,
    inputs: Inputs,
    *,
    ip: str | None = None,
    only: str | None = None,
) -> Evaluation:
    """Scores trees by best time / chosen time.

    `ip` names the trees to ask, and `only` keeps the candidates that match, as in `train`.
    """
    tables = [table.matching(only) for table in read_timings(as_paths(inputs), ip)]
    outcomes = outcomes_of(as_heuristics(mlgo_file), tables, ip)
    sets = [_set_score(outcome) for outcome in outcomes]
    return Evaluation(**vars(score_of(outcomes)), sets=sets)


def as_heuristics(mlgo_file: StrPath | Heuristics) -> Heuristics:
    return mlgo_file if isinstance(mlgo_file, Heuristics) else Heuristics.load(mlgo_file)


def outcomes_of(trees: Heuristics, tables: Sequence[Timings], ip: str | None) -> list[Outcome]:
    """Asks the trees that each device would: those of its IP, its family, or the default."""
    outcomes = [_outcome(trees, table, ip) for table in tables]
    if not any(choice is not None for outcome in outcomes for choice in outcome.choices):
        asked = "; ".join(
            f"{each.ip} {each.timings.dtype}, {each.timings.rhs} RHS" for each in outcomes
        )
        raise Error(
            f"the file has no trees for {asked}. Its IPs are: {', '.join(trees.ips) or 'none'}. "
            "Name the one to ask with --ip"
        )
    return outcomes


def _outcome(trees: Heuristics, timings: Timings, ip: str | None) -> Outcome:
    device = timings.device
    ips = [ip] if ip else _core.ips_to_ask(trees, device.ip, device.family, device.is_gpu)
    for name, dtype in product(ips, _core.dtypes_to_ask(timings.dtype)):
        outcome = Outcome.of(trees, name, timings, dtype)
        if any(outcome.choices):
            if dtype != timings.dtype:
                _log.warning(
                    "%s: the file has no such trees, so its %s ones answer", timings, dtype
                )
            return outcome
    return Outcome.of(trees, ip or device.ip, timings)


def _set_score(outcome: Outcome) -> SetScore:
    timings = outcome.timings
    missing: Counter[str] = Counter()
    for row in np.flatnonzero(np.isinf(outcome.times)):
        choice = outcome.choices[row]
        name = "no tree answers" if choice is None else one_line(choice)
        missing[name + (" (faulty on this device)" if choice in timings.faulty else "")] += 1
    if missing:
        _log.warning(
            "%s: the choice was not measured on %d of %d shapes, which are not in the score:%s",
            timings,
            missing.total(),
            len(timings.shapes),
            "".join(f"\n  {n} × {name}" for name, n in missing.most_common(_CHOICES_SHOWN)),
        )
    score = score_of([outcome])
    return SetScore(
        str(timings.device), outcome.ip, timings.dtype, timings.rhs, score, dict(missing)
    )
