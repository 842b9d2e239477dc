"""Collects timings that were taken by other programs."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mlgo._core import Choice
from mlgo._training.arrays import Floats
from mlgo._training.timings import Candidate, Device, Timings

_PLACE = 5


class ForeignRows:
    def __init__(self) -> None:
        self._place_of: dict[Choice, int] = {}
        self._parts: dict[tuple[str, str], list[Floats]] = defaultdict(list)

    def places_of(self, choices: Sequence[Choice]) -> list[int]:
        """Numbers the choices, the same in every file."""
        return [self._place_of.setdefault(choice, len(self._place_of)) for choice in choices]

    def add(self, ip: str, dtype: str, rows: ArrayLike, places: ArrayLike) -> None:
        """Takes rows as `Timings.from_rows` does, whose candidates are positions in `places`."""
        part = np.array(rows, float)
        part[:, _PLACE] = np.asarray(places)[part[:, _PLACE].astype(np.int64)]
        self._parts[ip.lower(), dtype].append(part)

    def tables(self) -> list[Timings]:
        """Such timings leave out the packing of the RHS, so they are of a constant one."""
        choices, tables = list(self._place_of), []
        for (ip, dtype), parts in self._parts.items():
            rows = np.concatenate(parts)
            used, rows[:, _PLACE] = np.unique(rows[:, _PLACE], return_inverse=True)
            candidates = [Candidate.from_elsewhere(choices[int(at)], dtype) for at in used]
            tables.append(Timings.from_rows(Device(ip), dtype, "constant", candidates, rows))
        return tables
