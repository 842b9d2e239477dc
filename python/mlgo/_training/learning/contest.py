"""New trees against those in use, on the shapes of one data type and use of the RHS."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlgo import _core
from mlgo._core import Choice, Heuristics
from mlgo._training.arrays import Floats, Ints
from mlgo._training.learning.device import Call
from mlgo._training.learning.rounds import ROUNDS
from mlgo._training.timings import Timings

#: Another layout must save this share of the speed, since every weight is then packed in it.
_NEW_LAYOUT_GAIN = 0.05
# A round runs each choice at least four times, and for at least 10 ms.
_RUNS_IN_A_ROUND = 8
_ROUND_SECONDS = 0.025


def calls_of(table: Timings) -> list[Call]:
    return [
        Call(table.dtype, table.rhs, shape, table.transposed.get(shape, [False, False]))
        for shape in map(tuple, table.shapes.tolist())
    ]


def in_layout_in_use(table: Timings, calls: Sequence[Call], may_change: bool) -> Timings:
    """Keeps a constant RHS packed as it is, or the other shapes would pack it on every call."""
    layouts = [call.layout_in_use for call in calls]
    commonest = max(sorted(set(layouts)), key=layouts.count)
    own = np.array([each.layout for each in table.candidates])
    if table.rhs != "constant" or commonest not in own:
        return table
    regret = table.regret()
    loss = {layout: regret[:, own == layout].min(axis=1).mean() for layout in set(own)}
    if may_change and loss[commonest] - min(loss.values()) > _NEW_LAYOUT_GAIN:
        return table
    return table.with_candidates(own == commonest)


class Contest:
    def __init__(self, table: Timings, calls: Sequence[Call], trees: Heuristics, ip: str) -> None:
        """`calls` are the table's, and know the choices in use."""
        self.table, self._trees, self._ip = table, trees, ip
        self._layouts: dict[Choice | None, str] = {it.choice: it.layout for it in table.candidates}
        self.calls = [
            replace(call, choice=choice)
            for call, choice in zip(calls, self._choices(table.shapes), strict=True)
        ]
        # As the tuner timed them.
        self.before_us = self._times([call.in_use for call in self.calls])
        self.after_us = self._times([call.choice for call in self.calls])

    def calls_at(self, shapes: Iterable[Sequence[int]], like: Call) -> list[Call]:
        """Calls for other shapes, with the new trees' choices."""
        rows = np.array(list(shapes), np.int64).reshape(-1, 4)
        return [
            Call(like.dtype, like.rhs, tuple(shape), like.transposed, choice)
            for shape, choice in zip(rows.tolist(), self._choices(rows), strict=True)
        ]

    def keeps_layout(self, call: Call) -> bool:
        return call.rhs != "constant" or self._layouts[call.choice] == call.layout_in_use

    def seconds_for(self, call: Call, rounds: int = ROUNDS) -> float:
        """What timing it will take, if the choice in use is not far slower than the new one."""
        if call.choice == call.in_use:
            return 0
        octaves = np.log2(self.table.shapes) - np.log2(call.shape)
        nearest = int(np.abs(octaves).sum(axis=1).argmin())
        time_us = self.table.best[nearest] / 2 ** octaves[nearest].sum()
        return float(rounds * max(_ROUND_SECONDS, _RUNS_IN_A_ROUND * time_us / 1e6))

    def _choices(self, shapes: Ints) -> list[Choice | None]:
        return _core.choose_all(self._trees, self._ip, self.table.dtype, self.table.rhs, shapes)

    def _times(self, choices: Sequence[Choice | None]) -> Floats:
        columns: dict[Choice | None, int] = {
            it.choice: column for column, it in enumerate(self.table.candidates)
        }
        return np.array(
            [
                times[columns[choice]] if choice in columns else np.inf
                for times, choice in zip(self.table.times, choices, strict=True)
            ]
        )
