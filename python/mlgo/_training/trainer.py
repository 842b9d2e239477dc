"""Fits and cross-validates the trees of a whole file."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlgo import _core
from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._training.arrays import Ints
from mlgo._training.export import to_heuristics
from mlgo._training.fit import TreeSet, fit
from mlgo._training.options import Options
from mlgo._training.score import Outcome, Score, geomean, score_of
from mlgo._training.tasks import Task
from mlgo._training.timings import Timings

#: Is told the fits that are done, and their number.
Progress = Callable[[int, int], None]

_log = logging.getLogger("mlgo")
_MOST_JOBS = 6


@dataclass(frozen=True)
class Summary:
    """The trees of one IP, data type and RHS use."""

    ip: str
    dtype: str
    rhs: str
    devices: list[str]
    candidates: int  #: That were measured.
    kernels: int  #: That the trees use.
    leaves: int
    layout: str | None  #: Of a constant RHS, where the measurements say.
    ceiling: float  #: The geomean that perfect trees would reach with this portfolio and layout.
    trained: Score  #: On the shapes that were trained on.
    cross_validated: Score | None


@dataclass(frozen=True)
class Trained:
    heuristics: Heuristics
    sets: list[Summary]


def train_all(tasks: Sequence[Task], options: Options, progress: Progress | None = None) -> Trained:
    folds = [_folds(task.timings, options) for task in tasks]
    pool = ThreadPoolExecutor(options.jobs or min(os.cpu_count() or 1, _MOST_JOBS))
    try:
        fits = [pool.submit(fit, task.timings, options) for task in tasks]
        trials = [
            [pool.submit(_held_out, task.timings, rows, options) for rows in rows_of_fold]
            for task, rows_of_fold in zip(tasks, folds, strict=True)
        ]
        jobs: list[Future[Any]] = [*fits, *(trial for each in trials for trial in each)]
        if progress:
            progress(0, len(jobs))
        for done, job in enumerate(as_completed(jobs), 1):
            job.result()  # A failure ends the run at once.
            if progress:
                progress(done, len(jobs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

    sets = [job.result() for job in fits]
    summaries = [
        _summary(task, trees, [trial.result() for trial in its_trials])
        for task, trees, its_trials in zip(tasks, sets, trials, strict=True)
    ]
    is_plain = not any(_needs_extension(task) for task in tasks)
    heuristics = to_heuristics(sets, [] if is_plain else _metadata(tasks, sets, summaries))
    for warning in _core.acl_warnings(heuristics) if is_plain else heuristics.warnings:
        _log.warning("%s", warning)
    return Trained(heuristics, summaries)


def _folds(timings: Timings, options: Options) -> list[Ints]:
    count = min(options.folds, len(timings.shapes))
    order = np.random.default_rng(options.seed).permutation(len(timings.shapes))
    return [order[fold::count] for fold in range(count)] if count > 1 else []


def _held_out(timings: Timings, rows: Ints, options: Options) -> Outcome:
    seen = timings.with_shapes(np.setdiff1d(np.arange(len(timings.shapes)), rows))
    trees = to_heuristics([fit(seen, replace(options, pins=False))])
    return Outcome.of(trees, timings.device.ip, timings.with_shapes(rows))


def _summary(task: Task, trees: TreeSet, trials: list[Outcome]) -> Summary:
    timings, portfolio = task.timings, trees.portfolio
    written = to_heuristics([trees])
    planned = [portfolio.candidates[pick].choice for pick in trees.picks]
    if Outcome.of(written, timings.device.ip, portfolio).choices != planned:
        raise Error(f"{timings}: the written trees do not answer as the trained ones do")

    leaves = [node.label for tree in trees.configs.values() for node in tree.nodes if node.is_leaf]
    return Summary(
        timings.device.ip,
        timings.dtype,
        timings.rhs,
        [str(device) for device in task.devices],
        len(timings.candidates),
        len(set(leaves)),
        len(leaves) + sum(node.is_leaf for node in trees.gemm_type.nodes),
        (portfolio.candidates[0].layout or None) if timings.rhs == "constant" else None,
        _ceiling(timings, portfolio),
        score_of([Outcome.of(written, timings.device.ip, timings)]),
        score_of(trials) if trials else None,
    )


def _ceiling(timings: Timings, portfolio: Timings) -> float:
    reach = timings.times[:, [each in portfolio.candidates for each in timings.candidates]]
    ratios = timings.best / reach.min(axis=1)
    return geomean(ratios[ratios > 0])


def _needs_extension(task: Task) -> bool:
    """Timings from elsewhere, with no launch parameters, give a file for Arm Compute Library."""
    has_launch = task.timings.has_launch_parameters
    is_arms_type = task.timings.dtype in ("f32", "f16", "qasymm8")
    return has_launch or not is_arms_type or any(device.name for device in task.devices)


def _metadata(
    tasks: Sequence[Task], sets: list[TreeSet], summaries: list[Summary]
) -> list[tuple[str, str]]:
    devices = dict.fromkeys(str(device) for task in tasks for device in task.devices)
    sources = {each.source for trees in sets for each in trees.portfolio.candidates} - {""}
    metadata = [("device", device) for device in devices]
    poses = dict.fromkeys(device.pose for task in tasks for device in task.devices)
    metadata += [("pose", pose) for pose in poses if pose]
    if sources:
        metadata.append(("kernel-sources", " ".join(sorted(sources))))
    for task, summary in zip(tasks, summaries, strict=True):
        if summary.cross_validated:
            metadata.append(("cross-validated", f"{task.timings}: {summary.cross_validated}"))
        else:
            metadata.append(("trained", f"{task.timings}: {summary.trained}"))
    return metadata
