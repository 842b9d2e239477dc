"""Decides which trees a file gets, from which devices' timings."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlgo import _core
from mlgo._core import BASELINE_LOCAL_BYTES, BASELINE_WORK_GROUP, DEFAULT_IP, fits_baseline_device
from mlgo._errors import Error
from mlgo._training.merge import merged, relative
from mlgo._training.options import Options
from mlgo._training.timings import Device, Timings

_log = logging.getLogger("mlgo")


@dataclass(frozen=True)
class Task:
    """One set of trees to train."""

    timings: Timings  #: Under the IP that the trees get.
    devices: tuple[Device, ...]  #: Where they were taken.


def device_tasks(tables: Sequence[Timings], options: Options) -> list[Task]:
    """Trees for each IP."""
    tasks = []
    for ip, parts in _grouped([table.matching(options.only) for table in tables], options.ip):
        if len(parts) == 1:
            tasks.append(_task(ip, parts[0], parts))
            continue
        _log.warning(
            "%s: merging %s by summed relative time; train them apart to keep them apart",
            f"{ip} {parts[0].dtype}, {parts[0].rhs} RHS",
            " and ".join(str(part.device) for part in parts),
        )
        tasks.append(_task(ip, merged([relative(part) for part in parts]), parts))
    return tasks


def default_tasks(tables: Sequence[Timings], options: Options) -> list[Task]:
    """Trees for devices that nobody measured."""
    gpus = dict.fromkeys(str(table.device) for table in tables if table.device.is_gpu)
    cpus = dict.fromkeys(str(table.device) for table in tables if not table.device.is_gpu)
    if gpus and cpus:
        raise Error(
            "a file holds the defaults for GPUs or for CPUs, so pass one kind at a time. "
            f"GPUs: {', '.join(gpus)}. CPUs: {', '.join(cpus)}"
        )
    name = (options.ip or DEFAULT_IP).lower()
    narrowed = _for_ampere_on if name == _core.AMPERE_KIND else _for_baseline_device
    groups = _grouped([narrowed(relative(table)).matching(options.only) for table in tables], name)
    return [_task(ip, merged(parts), parts) for ip, parts in groups]


def _grouped(tables: Sequence[Timings], ip: str | None) -> list[tuple[str, list[Timings]]]:
    groups: dict[tuple[str, str, str], list[Timings]] = {}
    for table in tables:
        key = ((ip or table.device.ip).lower(), table.dtype, table.rhs)
        groups.setdefault(key, []).append(table)
    return [(key[0], parts) for key, parts in groups.items()]


def _task(ip: str, timings: Timings, parts: list[Timings]) -> Task:
    renamed = replace(timings, device=replace(timings.device, ip=ip))
    return Task(renamed, tuple(part.device for part in parts))


def _for_baseline_device(timings: Timings) -> Timings:
    keep = [
        fits_baseline_device(it.portable, it.local_bytes, it.work_group)
        for it in timings.candidates
    ]
    if not any(keep):
        raise Error(
            f"{timings}: no candidate measured on {timings.device} is portable, with at most "
            f"{BASELINE_LOCAL_BYTES} bytes of local memory and {BASELINE_WORK_GROUP} work-items"
        )
    return timings.with_candidates(keep)


def _for_ampere_on(timings: Timings) -> Timings:
    keep = [_core.runs_from_ampere_on(it.choice, timings.dtype) for it in timings.candidates]
    if not any(keep):
        raise Error(
            f"{timings}: no candidate measured on {timings.device} runs on every NVIDIA GPU "
            "from Ampere on"
        )
    return timings.with_candidates(keep)
