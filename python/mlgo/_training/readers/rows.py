"""Collects timings that were taken by other programs."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mlgo._core import Choice
from mlgo._training.timings import Candidate, Device, Timings


class ForeignRows:
    def __init__(self) -> None:
        self._place_of: dict[tuple[str, str], int] = {}
        self._choices: dict[Choice, int] = {}
        self._rows: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))

    def place_of(self, config: str, launch: str = "") -> int:
        """Numbers a printed choice. Raises Error if it does not parse."""
        if (config, launch) not in self._place_of:
            place = self._choices.setdefault(Choice(config, launch), len(self._choices))
            self._place_of[config, launch] = place
        return self._place_of[config, launch]

    def add(
        self, ip: str, dtype: str, shape: Sequence[int], count: int, place: int, time_us: float
    ) -> None:
        self._rows[ip.lower(), dtype].extend((*shape, count, place, time_us))

    def tables(self) -> list[Timings]:
        """Such timings leave out the packing of the RHS, so they are of a constant one."""
        candidates = [Candidate.from_elsewhere(choice) for choice in self._choices]
        return [
            Timings.from_rows(Device(ip), dtype, "constant", candidates, np.reshape(rows, (-1, 7)))
            for (ip, dtype), rows in self._rows.items()
        ]
