"""Reads the files that `mlgo tune` writes."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlgo import _core
from mlgo._errors import Error
from mlgo._training.timings import Candidate, Device, Timings

_log = logging.getLogger("mlgo")
_REASONS_SHOWN = 5


def read(files: Iterable[tuple[Path, bytes]]) -> list[Timings]:
    devices, warnings = _core.read_measurements(files)
    for warning in warnings:
        _log.warning("%s", warning)
    return [timings for results in devices for timings in _tables(results)]


def _tables(results: "_core.DeviceResults") -> list[Timings]:
    device, rows = Device(*results["device"]), results["rows"]
    if not len(rows) and results["failures"]:
        raise Error(f"no candidate worked on {device}:\n{_reasons(results)}")

    uses = [each[:2] for each in results["candidates"]]
    # A file that another program wrote may leave out that a kernel is not portable.
    candidates = [
        Candidate(
            choice, layout, portable and _core.is_portable(choice, dtype), local, group, source
        )
        for dtype, _, choice, layout, portable, local, group, source in results["candidates"]
    ]
    tables = []
    for dtype, rhs in dict.fromkeys(uses):
        ours = np.array([use == (dtype, rhs) for use in uses])[rows[:, 5].astype(np.int64)]
        faulty = frozenset(
            choice for of, choice, _, is_fault, _ in results["failures"] if is_fault and of == dtype
        )
        timings = Timings.from_rows(device, dtype, rhs, candidates, rows[ours])
        transposed = {
            tuple(shape): flags
            for *use, shape, flags in results["transposed"]
            if use == [dtype, rhs]
        }
        tables.append(replace(timings, faulty=faulty, transposed=transposed))
    return tables


def _reasons(results: "_core.DeviceResults") -> str:
    reasons = Counter(
        f"{status}: {reason.partition(chr(10))[0]}" for *_, status, _, reason in results["failures"]
    )
    return "\n".join(f"  {n} × {reason}" for reason, n in reasons.most_common(_REASONS_SHOWN))
