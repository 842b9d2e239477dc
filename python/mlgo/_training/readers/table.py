"""Reads a timings table, as a program writes it or a spreadsheet saves it."""

import logging
from pathlib import Path

import numpy as np

from mlgo import _core
from mlgo._training.readers.rows import ForeignRows

_log = logging.getLogger("mlgo")


def read(path: Path, data: bytes, ip: str | None, rows: ForeignRows) -> None:
    choices, groups, warnings = _core.read_timings_table(path, data, ip)
    for warning in warnings:
        _log.warning("%s", warning)
    places = np.array(rows.places_of(choices))
    for its_ip, dtype, timings in groups:
        rows.add(its_ip, dtype, timings, places)
