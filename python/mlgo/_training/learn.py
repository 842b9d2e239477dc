"""`mlgo.learn`: tune, train and check."""

import json
import logging
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._program import program
from mlgo._training.files import Inputs, StrPath, as_paths, check_output
from mlgo._training.options import Options
from mlgo._training.readers import read_timings
from mlgo._training.score import Outcome, geomean
from mlgo._training.tasks import device_tasks
from mlgo._training.timings import Timings
from mlgo._training.trainer import Progress, Trained, train_all

_log = logging.getLogger("mlgo")
#: Timing noise alone gives the fastest of many candidates about this much.
_LEAST_REAL_GAIN = 1.03


@dataclass(frozen=True)
class Gain:
    """Time with the trees that were in use / time with the new ones, on the tuned shapes."""

    rhs: str
    geomean: float
    shapes: int  #: On which both choices were timed.

    @property
    def is_better(self) -> bool:
        return self.geomean > _LEAST_REAL_GAIN


@dataclass(frozen=True)
class Learned(Trained):
    measurements: Path
    verified: int  #: Leaves that gave right results on the device.
    gains: list[Gain]


def learn(
    shapes: Inputs = (),
    *,
    output: StrPath,
    measurements: StrPath | None = None,
    mlgo_file: StrPath | None = None,
    device: str | None = None,
    dtype: str | None = None,
    mode: str | None = None,
    budget: str | float | None = None,
    rhs: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Learned:
    """Tunes the shapes, trains trees, and writes them once the device has verified every leaf.

    Measurements are kept beside the output unless a path is given, and a second call resumes from
    them. Gains are over `mlgo_file`, or else the trees in use. `options` are those of `train`.
    """
    settings = Options(**options)
    shape_files = as_paths(shapes)
    journal = Path(measurements or f"{str(output).removesuffix('.mlgo')}.jsonl")
    check_output(output, [*shape_files, journal, *as_paths(mlgo_file or ())])
    if journal.resolve() == Path(output).resolve():
        raise Error(f"{output}: the trees and the measurements need a file each")

    tuning = _flags(output=journal, mlgo_file=mlgo_file, mode=mode, budget=budget, rhs=rhs)
    tuning += ["--shapes", *(str(path.absolute()) for path in shape_files)] * bool(shape_files)
    status, tuned = _call("tune", *_flags(device=device, dtype=dtype), *tuning)
    if status != 0:
        raise Error(f"tuning did not finish, so {output} was not written")

    tables = [each for each in read_timings([journal]) if each.device.name == tuned["device"]]
    trained = train_all(device_tasks(tables, settings), settings, progress)
    reports = _verify(trained, device, output)
    trained.heuristics.save(output)

    # The measurements may also hold other data types, and runs under an earlier driver.
    just_tuned = ((dtype or "f32").strip().lower(), reports[0]["driver"])
    gains = [
        gain
        for table in tables
        if (table.dtype, table.device.driver) == just_tuned
        and (gain := _gain(trained.heuristics, settings.ip, table, tuned["best"]))
    ]
    for gain in gains:
        if not gain.is_better:
            _log.warning("for a %s RHS, %s is no better than the trees in use", gain.rhs, output)
    verified = sum(report["passed"] for report in reports)
    return Learned(trained.heuristics, trained.sets, journal, verified, gains)


def _flags(**values: object) -> list[str]:
    given = {name: value for name, value in values.items() if value is not None}
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def _call(verb: str, *words: str) -> tuple[int, Any]:
    """The verb's exit status and report. Its progress and errors go straight to standard error."""
    done = subprocess.run(
        [program(), verb, *words, "--json"],
        stdout=subprocess.PIPE,
        # If this process is killed, a tuner that went on would keep the measurements locked.
        env={**os.environ, "_MLGO_STOP_WITH_READER": "1"},
        check=False,
    )
    return done.returncode, json.loads(done.stdout or "{}")


def _verify(trained: Trained, device: str | None, output: StrPath) -> list[Any]:
    """The report of a self-test for each data type that has trees."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / "learned.mlgo"
        trained.heuristics.save(draft)
        results = [
            _call("selftest", *_flags(device=device, dtype=dtype, mlgo_file=draft))
            for dtype in dict.fromkeys(each.dtype for each in trained.sets)
        ]
    if any(status != 0 for status, _ in results):
        faults = "".join(
            f"\n  {leaf['status']}: {leaf['config']} {leaf['launch']}: {leaf['reason']}"
            for _, report in results
            for leaf in report.get("leaves", ())
            if leaf["status"] != "ok"
        )
        raise Error(f"the new trees failed on the device, so {output} was not written{faults}")
    return [report for _, report in results]


def _gain(
    trees: Heuristics, ip: str | None, timings: Timings, cases: list[dict[str, Any]]
) -> Gain | None:
    time_before = {
        tuple(case[size] for size in "mnkb"): case.get("trees_us", np.inf)
        for case in cases
        if case["rhs"] == timings.rhs
    }
    before = np.array([time_before.get(tuple(row), np.inf) for row in timings.shapes.tolist()])
    after = Outcome.of(trees, ip or timings.device.ip, timings).times
    both = np.isfinite(before) & np.isfinite(after)
    if not both.any():
        return None
    return Gain(timings.rhs, geomean(before[both] / after[both]), int(both.sum()))
