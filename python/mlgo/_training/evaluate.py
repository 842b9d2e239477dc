"""`mlgo.evaluate`."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._core import DEFAULT_IP, Heuristics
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
    outcomes = [Outcome.of(trees, ip or _answering_ip(trees, table), table) for table in tables]
    if not any(choice is not None for outcome in outcomes for choice in outcome.choices):
        asked = "; ".join(
            f"{each.ip} {each.timings.dtype}, {each.timings.rhs} RHS" for each in outcomes
        )
        raise Error(
            f"the file has no trees for {asked}. Its IPs are: {', '.join(trees.ips) or 'none'}. "
            "Name the one to ask with --ip"
        )
    return outcomes


def _answering_ip(trees: Heuristics, timings: Timings) -> str:
    device = timings.device
    names = [device.ip, device.family, DEFAULT_IP if trees.is_for_gpu == device.is_gpu else ""]
    for name in filter(None, names):
        if any(_core.choose_all(trees, name, timings.dtype, timings.rhs, timings.shapes)):
            return name
    return device.ip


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
