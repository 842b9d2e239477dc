"""Has the `mlgo` program do all that needs the device."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mlgo._core import Choice, Heuristics
from mlgo._errors import Error
from mlgo._program import program
from mlgo._training.arrays import Floats
from mlgo._training.files import StrPath


@dataclass
class Call:
    """A product, and a choice to time on it against that of the trees in use."""

    dtype: str
    rhs: str
    shape: tuple[int, ...]
    transposed: Sequence[bool]
    choice: Choice | None = None  #: With none, nothing is timed.

    # The device fills these in. It times nothing where the two choices are the same.
    in_use: Choice | None = None
    layout_in_use: str = ""
    before_us: list[float] = field(default_factory=list)  #: In each round.
    after_us: list[float] = field(default_factory=list)
    failure: str = ""  #: Why one of the two did not run.
    choice_is_faulty: bool = False  #: It was wrong, crashed or hung.

    @property
    def speedups(self) -> Floats:
        return np.asarray(np.divide(self.before_us, self.after_us), float)


@dataclass(frozen=True)
class DeviceVerbs:
    device: str | None
    folder: Path  #: For the files that pass between us.
    mlgo_file: StrPath | None = None
    uses_installed: bool = True

    def describe(self) -> dict[str, Any]:
        """Its entry in `mlgo devices`."""
        done = self._run("devices", stderr=subprocess.PIPE)
        for entry in json.loads(done.stdout or "[]"):
            if entry["selected"]:
                return dict(entry)
        last_line = done.stderr.decode(errors="replace").strip().split("warning: ")[-1]
        raise Error(last_line.removeprefix("mlgo: "))

    def tune(self, shapes: Sequence[Path], **options: object) -> dict[str, Any] | None:
        """Its report, or nothing if it failed or was interrupted."""
        words = _flags(**options)
        if shapes:
            words += ["--keep-layout", "--shapes", *(str(path.absolute()) for path in shapes)]
        done = self._run("tune", *words, *_flags(mlgo_file=self.mlgo_file))
        return dict(json.loads(done.stdout)) if done.returncode == 0 else None

    def verify(self, trees: Heuristics, sets: Sequence[tuple[str, str]]) -> int:
        """Has every leaf of these data types and uses checked, and returns their number."""
        draft = self.folder / "learned.mlgo"
        trees.save(draft)
        runs = [
            self._run("selftest", *_flags(dtype=dtype, rhs=rhs, mlgo_file=draft))
            for dtype, rhs in sets
        ]
        reports = [json.loads(done.stdout or "{}") for done in runs]
        if any(done.returncode != 0 for done in runs):
            faults = "".join(
                f"\n  {leaf['status']}: {leaf['config']} {leaf['launch']}: {leaf['reason']}"
                for report in reports
                for leaf in report.get("leaves", ())
                if leaf["status"] != "ok"
            )
            raise Error(f"the new trees failed on the device, so nothing was written{faults}")
        return sum(report["passed"] for report in reports)

    def compare(self, calls: Sequence[Call], **options: object) -> None:
        """Fills in the calls. `options` are rounds, most_losses and title."""
        path = self.folder / "calls.json"
        for dtype in dict.fromkeys(call.dtype for call in calls):
            ours = [call for call in calls if call.dtype == dtype]
            path.write_text(json.dumps(list(map(_request, ours))))
            words = _flags(dtype=dtype, mlgo_file=self.mlgo_file, **options)
            done = self._run("compare", str(path), *words)
            if done.returncode != 0:
                raise Error(
                    "the comparison with the trees in use did not finish, so nothing was written"
                )
            for call, answer in zip(ours, json.loads(done.stdout), strict=True):
                call.in_use = Choice(answer["config"], answer["launch"])
                call.layout_in_use = answer["layout"]
                call.before_us = answer.get("before_us", [])
                call.after_us = answer.get("after_us", [])
                call.failure = answer.get("failure", "")
                call.choice_is_faulty = answer.get("is_faulty", False)

    def _run(
        self, verb: str, *words: str, stderr: int | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Progress and errors go straight to standard error."""
        unwanted = ("MLGO_FILE", "MLGO_RECORD", "MLGO_INSTALLED")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        # If this process is killed, a tuner that went on would keep the measurements locked.
        environment["_MLGO_STOP_WITH_READER"] = "1"
        if not self.uses_installed or verb == "selftest":
            environment["MLGO_INSTALLED"] = "0"
        return subprocess.run(
            [program(), verb, *words, *_flags(device=self.device), "--json"],
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            check=False,
        )


def _flags(**values: object) -> list[str]:
    given = {name: value for name, value in values.items() if value is not None}
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def _request(call: Call) -> dict[str, object]:
    request: dict[str, object] = {
        "shape": call.shape,
        "rhs": call.rhs,
        "transposed": call.transposed,
    }
    if call.choice is not None:
        request |= {"config": call.choice.config, "launch": call.choice.launch}
    return request
