"""Reads every kind of measurement into tables of timings."""

from collections.abc import Iterator
from pathlib import Path

from mlgo import _core
from mlgo._errors import Error
from mlgo._training.compression import read_bytes
from mlgo._training.files import ARM_SUFFIXES
from mlgo._training.readers import arm, table, tuner
from mlgo._training.readers.rows import ForeignRows
from mlgo._training.timings import Timings


def read_timings(paths: list[Path], ip: str | None = None) -> list[Timings]:
    """A table for each device, data type and RHS use. `ip` is for files that name none."""
    if not paths:
        raise Error("no measurements were given")
    foreign = ForeignRows()

    def our_files() -> Iterator[tuple[Path, bytes]]:
        """Yields ours one at a time, so that only one is unpacked at once."""
        for path in paths:
            if path.is_dir() or path.suffix.lower() in ARM_SUFFIXES:
                arm.read(path, ip, foreign)
                continue
            data = read_bytes(path)
            if _core.is_measurements(data):
                yield path, data
            else:
                table.read(path, data, ip, foreign)

    tables = tuner.read(our_files()) + foreign.tables()
    if not tables:
        raise Error(f"there are no timings in {', '.join(map(str, paths))}")
    return sorted(tables, key=_order)


def _order(timings: Timings) -> tuple[str, int, bool, str]:
    dtype = _core.DATA_TYPES.index(timings.dtype)
    return timings.device.ip, dtype, timings.rhs != "constant", str(timings.device)
