"""`mlgo.learn`: tune, train, and keep what is faster."""

import logging
import math
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlgo import _core
from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._models.dimensions import Dims
from mlgo._training.arrays import Mask
from mlgo._training.files import Inputs, StrPath, as_paths, check_output
from mlgo._training.learning import rounds, scope, sources
from mlgo._training.learning.contest import Contest, calls_of, in_layout_in_use
from mlgo._training.learning.device import Call, DeviceVerbs
from mlgo._training.learning.installed import Installed
from mlgo._training.learning.measuring import measure
from mlgo._training.learning.rounds import Gain
from mlgo._training.options import Options
from mlgo._training.readers import read_timings
from mlgo._training.tasks import device_tasks
from mlgo._training.timings import Timings
from mlgo._training.trainer import Progress, Trained, train_all

_log = logging.getLogger("mlgo")
#: A pass of comparisons over all the shapes may take this share of the budget, or this long.
_PASS_SHARE = 0.25
_LEAST_PASS_SECONDS = 20


@dataclass(frozen=True)
class Search:
    """How far the tuner has come."""

    share: float  #: Of the trials that its mode calls for.
    candidates: int  #: That it has timed.
    found: int  #: Those of them that are in no kernel's list.


@dataclass(frozen=True)
class Learned(Trained):
    measurements: Path
    verified: int  #: Leaves that gave right results on the device.
    gains: list[Gain]
    search: Search
    installed: Path | None


def learn(
    shapes: Inputs = (),
    *,
    output: StrPath | None = None,
    measurements: StrPath | None = None,
    mlgo_file: StrPath | None = None,
    device: str | None = None,
    dtype: str | None = None,
    mode: str | None = None,
    budget: str | float | None = None,
    rhs: str | None = None,
    progress: Progress | None = None,
    program: Sequence[StrPath] = (),
    dims: Dims | None = None,
    install: bool = False,
    **options: Any,
) -> Learned:
    """Tunes and trains, and lets the new trees answer where they beat those in use.

    It learns `shapes`, which are shapes files or models sized by `dims`, and what the command line
    `program` multiplies; with neither, a built-in spread. It writes `output`, or with `install`
    keeps the trees for the device. Measurements are kept beside the trees unless a path is given,
    and a second call resumes from them. Gains are over `mlgo_file`, or else the trees in use.
    `options` are those of `train`.
    """
    settings = Options(**options)
    if output is None and not install:
        raise Error("the trees need an output file, or to be installed")
    if isinstance(program, str | bytes):
        raise Error("program must be a list of words, such as ['python', 'model.py']")
    inputs = as_paths(shapes)
    mlgo_file = mlgo_file or os.environ.get("MLGO_FILE") or None
    installed = Installed.find(device) if install else None
    beside = installed.measurements if installed else f"{str(output).removesuffix('.mlgo')}.jsonl"
    journal = Path(measurements or beside)
    check_output(output, [*inputs, journal, *as_paths(mlgo_file or ())])
    for target in (output, installed and installed.path):
        if target and journal.resolve() == Path(target).resolve():
            raise Error(f"{target}: the trees and the measurements need a file each")
    if installed and mlgo_file:
        _log.warning("%s comes before installed trees, so they are not compared with it", mlgo_file)
        mlgo_file = None
    earlier = installed.trees if installed else Heuristics.load(mlgo_file) if mlgo_file else None
    uses_installed = bool(earlier) if installed else os.environ.get("MLGO_INSTALLED") != "0"

    with tempfile.TemporaryDirectory() as scratch:
        verbs = DeviceVerbs(device, Path(scratch), mlgo_file, uses_installed)
        files = sources.as_shapes_files(inputs, dims, verbs.folder)
        if program:
            its_device = {"MLGO_DEVICE": device} if device else {}
            files.append(sources.record(program, its_device, verbs.folder))
        tuned = measure(
            verbs, files, output=journal, dtype=dtype, mode=mode, budget=budget, rhs=rhs
        )

        tables = _tables(journal, tuned, by_time=bool(files), only_just_tuned=install)
        trained, contests = _train(tables, verbs, settings, progress, is_spread=not files)
        verified = verbs.verify(trained.heuristics, [(it.dtype, it.rhs) for it in tables])

        seconds = max((tuned["budget_seconds"] or math.inf) * _PASS_SHARE, _LEAST_PASS_SECONDS)
        shares = np.array([it.weights.sum() for it in tables])
        shares = (shares / shares.sum() + 1 / len(tables)) / 2
        verdicts = [
            scope.decide(contest, verbs, seconds * share, is_spread=not files)
            for contest, share in zip(contests, shares, strict=True)
        ]
        layer = _core.with_scope(trained.heuristics, [row for it in verdicts for row in it.rows])
        gains = [
            _fresh_gain(contest, layer, verbs, math.inf if files else seconds * share)
            for contest, share in zip(contests, shares, strict=True)
            if _just_tuned(contest.table, tuned).any()
        ]

    trees = _over(earlier, layer, any(it.has_won for it in verdicts))
    if output is not None:
        trees.save(output)
    if installed:
        installed.replace(trees)
    for gain in gains:
        if not gain.is_better:
            _log.warning(
                "for %s with a %s RHS, the new trees are no better than the trees in use",
                gain.dtype,
                gain.rhs,
            )
    search = Search(**tuned["search"])
    return Learned(
        trees, trained.sets, journal, verified, gains, search, installed.path if installed else None
    )


def _just_tuned(table: Timings, tuned: dict[str, Any]) -> Mask:
    """For each of its shapes, whether this run had it."""
    ours = {
        tuple(case[size] for size in "mnkb")
        for case in tuned["best"]
        if (case["dtype"], case["rhs"]) == (table.dtype, table.rhs)
    }
    return np.array([tuple(shape) in ours for shape in table.shapes.tolist()], bool)


def _tables(
    journal: Path, tuned: dict[str, Any], by_time: bool, only_just_tuned: bool
) -> list[Timings]:
    """What was measured on this device, with today's driver and kernels."""
    here = (tuned["device"], tuned["ip"], tuned["driver"], tuned["pose"])
    tables = []
    for table in read_timings([journal]):
        if (table.device.name, table.device.ip, table.device.driver, table.device.pose) != here:
            continue
        is_current = [
            it.source in ("", _core.source_hash(it.choice, table.dtype)) for it in table.candidates
        ]
        kept = replace(table.with_candidates(is_current), weighs_by_time=by_time)
        if only_just_tuned:
            kept = kept.with_shapes(_just_tuned(kept, tuned))
        if len(kept.shapes):
            tables.append(kept.with_candidates(kept.measured.any(axis=0)))
    if not tables:
        raise Error(
            f"{journal} has no times for this package's kernels. Is the mlgo program of another "
            "version than the Python package?"
        )
    return tables


def _train(
    tables: list[Timings],
    verbs: DeviceVerbs,
    settings: Options,
    progress: Progress | None,
    is_spread: bool,
) -> tuple[Trained, list[Contest]]:
    calls = [calls_of(table) for table in tables]
    verbs.compare([call for each in calls for call in each])
    allowed = [
        in_layout_in_use(table.matching(settings.only), each, may_change=is_spread)
        for table, each in zip(tables, calls, strict=True)
    ]
    trained = train_all(device_tasks(allowed, settings), settings, progress)
    ip = trained.sets[0].ip
    return trained, [
        Contest(table, each, trained.heuristics, ip)
        for table, each in zip(tables, calls, strict=True)
    ]


def _fresh_gain(contest: Contest, layer: Heuristics, verbs: DeviceVerbs, seconds: float) -> Gain:
    """From timings that chose nothing: of all shapes, or of a random sample if time is short."""
    table = contest.table
    answers = _core.in_scope(layer, layer.ips[0], table.dtype, table.rhs, table.shapes)
    changed: list[tuple[Call, float]] = []
    others = []
    for i in np.random.default_rng(0).permutation(len(answers)):
        call = contest.calls[i]
        if not answers[i] or call.choice == call.in_use:
            others.append(i)
            continue
        seconds -= contest.seconds_for(call)
        if seconds < 0 and changed:
            break
        changed.append((replace(call), float(table.counts[i])))
    verbs.compare([call for call, _ in changed], rounds=rounds.ROUNDS, title="Measuring the gain")
    for call, _ in changed:
        if len(call.speedups) < rounds.ROUNDS:
            raise Error(f"the gain could not be measured, so nothing was written: {call.failure}")
    unchanged_us = np.where(np.isfinite(contest.before_us), contest.before_us, table.best)
    return rounds.gain_of(changed, (table.counts * unchanged_us)[others], table.dtype, table.rhs)


def _over(earlier: Heuristics | None, layer: Heuristics, has_won: bool) -> Heuristics:
    """The new file takes the earlier one's place, so it must hold that too."""
    if earlier is None:
        return layer
    if not has_won:
        return earlier
    layers = [layer, *_core.layers_of(earlier)]
    if len(layers) > _core.MOST_LAYERS:
        # The last may be a user's own trees, for every shape.
        _log.warning("a file holds %d layers of trees, so an old one is dropped", _core.MOST_LAYERS)
        del layers[-2]
    return _core.stacked(layers)
