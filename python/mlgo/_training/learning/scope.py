"""Finds where new trees may answer: where timings in turns show them faster than those in use."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mlgo._core import LARGEST_SIZE
from mlgo._training.learning import rounds
from mlgo._training.learning.contest import Contest
from mlgo._training.learning.device import Call, DeviceVerbs
from mlgo._training.probes import draw_probes

if TYPE_CHECKING:
    from mlgo._core import ScopeData

_log = logging.getLogger("mlgo")

#: A win may reach to sizes this many times smaller and larger.
_REACH = 1.5
_REACH_ROUNDS = 5
#: The tuner's own times must show this lead for a choice to be worth comparing.
_PROMISING = 1.02
#: Trees from the spread are tried on this many other shapes, and then reach this far beyond it.
_UNSEEN_SHAPES = 40
_SPREAD_REACH = 2


@dataclass(frozen=True)
class Verdict:
    rows: list[ScopeData]
    has_won: bool  #: Some shape gets a new choice.


def decide(contest: Contest, verbs: DeviceVerbs, seconds: float, is_spread: bool) -> Verdict:
    """Each of its passes of timings takes about `seconds` at most."""
    judge = _Judge(contest, verbs, seconds)
    verdict = (judge.everywhere() if is_spread else None) or judge.near_the_winners()
    if not judge.faults:
        return verdict
    _log.warning("%s: the trees in use stay, as %s", contest.table, judge.faults[0])
    return Verdict([], False)


class _Judge:
    def __init__(self, contest: Contest, verbs: DeviceVerbs, seconds: float) -> None:
        self._contest, self._verbs, self._seconds = contest, verbs, seconds
        self.faults: list[str] = []

    def near_the_winners(self) -> Verdict:
        contest = self._contest
        promising = self._promising()
        timed = self._timed(promising, "Comparing")
        if left_out := len(promising) - len(timed):
            _log.warning(
                "%s: there was no time to compare %d shapes, which keep their choice",
                contest.table,
                left_out,
            )
        winners = [call for call in timed if rounds.wins(call.speedups)]
        # Two disturbed rounds are enough to lose, so a choice that led in most gets one more try.
        close = [call for call in timed if rounds.nearly_wins(call.speedups)]
        winners += [it for it in self._timed(close, "Comparing again") if rounds.wins(it.speedups)]
        won = {call.shape for call in winners}
        exact = [
            _row(call, call.shape, call.shape, call.shape in won or call.choice == call.in_use)
            for call in contest.calls
        ]
        return Verdict(exact + self._surroundings(winners), bool(winners))

    def everywhere(self) -> Verdict | None:
        """Nothing unless the trees win on shapes that they were not trained on."""
        contest, shapes = self._contest, self._contest.table.shapes
        unseen = self._timed(self._unseen_calls(), "Comparing other shapes", most_losses=None)
        differing = [call for call in unseen if len(call.speedups) == rounds.ROUNDS]
        if not differing or not rounds.wins(rounds.geomeans(differing, len(differing))):
            return None

        like = contest.calls[0]
        least = np.ceil(shapes.min(axis=0) / _SPREAD_REACH).astype(int).tolist()
        most = np.minimum(shapes.max(axis=0) * _SPREAD_REACH, LARGEST_SIZE).tolist()
        if not all(map(contest.keeps_layout, contest.calls + differing)):
            # A weight is packed once, so these trees get all of its products or none.
            sizes = [0, *least[1:3], 0], [LARGEST_SIZE, *most[1:3], LARGEST_SIZE]
            return Verdict([_row(like, *sizes, True)], True)

        # Those that the tuner's times put in doubt come first.
        order = np.argsort(-contest.after_us / np.minimum(contest.before_us, 1e300), kind="stable")
        changed = [
            contest.calls[i] for i in order if contest.calls[i].choice != contest.calls[i].in_use
        ]
        timed = self._timed(changed, "Comparing")
        rows = [_row(call, call.shape, call.shape, rounds.wins(call.speedups)) for call in timed]
        untimed = [contest.calls[i] for i in order if contest.after_us[i] > contest.before_us[i]]
        shapes_timed = {call.shape for call in timed}
        losers = [call for call in timed + differing if rounds.loses(call.speedups)]
        losers += [call for call in untimed if call.shape not in shapes_timed]
        rows += [_row(it, _scaled(it, 1 / _REACH), _scaled(it, _REACH), False) for it in losers]
        return Verdict([*rows, _row(like, least, most, True)], True)

    def _promising(self) -> list[Call]:
        """Those that would save the most time come first."""
        contest = self._contest
        after = np.where(np.isfinite(contest.after_us), contest.after_us, contest.table.best)
        before = np.where(np.isfinite(contest.before_us), contest.before_us, _PROMISING**2 * after)
        order = np.argsort(contest.table.counts * (after - before), kind="stable")
        return [
            call
            for i in order
            if before[i] > _PROMISING * after[i]
            and (call := contest.calls[i]).choice != call.in_use
            and contest.keeps_layout(call)
        ]

    def _surroundings(self, winners: Sequence[Call]) -> list[ScopeData]:
        """A box for each, as far as the trees also lead on its corners.

        One more row or column can cost a whole tile more, so that size is tried too.
        """
        contest = self._contest
        probes = [
            contest.calls_at([_scaled(it, 1 / _REACH), _scaled(it, 1, 1), _scaled(it, _REACH)], it)
            for it in winners
        ]
        distinct = {
            probe.shape: probe
            for call, three in zip(winners, probes, strict=True)
            for probe in three
            if probe.shape != call.shape
        }
        timed = self._timed(distinct.values(), "Comparing nearby shapes", _REACH_ROUNDS)
        safe = {call.shape for call in winners} | {
            probe.shape
            for probe in timed
            if probe.choice == probe.in_use
            or (contest.keeps_layout(probe) and (probe.speedups > 1).sum() >= _REACH_ROUNDS - 1)
        }
        rows = []
        for call, (low, above, high) in zip(winners, probes, strict=True):
            least = low.shape if low.shape in safe else call.shape
            most = high.shape if {above.shape, high.shape} <= safe else call.shape
            if least != most:
                rows.append(_row(call, least, most, True))
        return rows

    def _unseen_calls(self) -> list[Call]:
        """Like the measured shapes, and no larger."""
        shapes, like = self._contest.table.shapes, self._contest.calls[0]
        rng = np.random.default_rng(0)
        drawn = draw_probes(shapes, np.ones(len(shapes)), 10 * _UNSEEN_SHAPES, rng)
        if like.rhs == "constant":
            # Block-quantised weights take only some values of K.
            known = np.unique(shapes[:, 2])
            drawn[:, 2] = known[np.abs(np.log(known / drawn[:, 2:3])).argmin(axis=1)]
        fits = np.ones(len(drawn), bool)
        for sizes in ([0, 1, 2, 3], [0, 1, 3], [0, 2, 3], [1, 2, 3]):  # The work, C, A and B.
            fits &= drawn[:, sizes].prod(1, float) <= shapes[:, sizes].prod(1, float).max()
        seen = {call.shape for call in self._contest.calls}
        unseen = [it for it in dict.fromkeys(map(tuple, drawn[fits].tolist())) if it not in seen]
        return self._contest.calls_at(unseen[:_UNSEEN_SHAPES], like)

    def _timed(
        self,
        calls: Iterable[Call],
        title: str,
        count: int = rounds.ROUNDS,
        most_losses: int | None = rounds.MOST_LOSSES,
    ) -> list[Call]:
        """Copies of the first call, and of as many more as there is time for."""
        timed: list[Call] = []
        seconds = 0.0
        for call in calls:
            cost = self._contest.seconds_for(call, count)
            if not timed or seconds + cost <= self._seconds:
                timed.append(replace(call))
                seconds += cost
        self._verbs.compare(timed, rounds=count, most_losses=most_losses, title=title)
        self.faults += [call.failure for call in timed if call.choice_is_faulty]
        return timed


def _scaled(call: Call, factor: float, added: int = 0) -> tuple[int, ...]:
    """A program varies only M of its weights' products, but also N and K of its attention's."""
    varying = 1 if call.rhs == "constant" else 3
    to_whole = math.floor if factor > 1 else math.ceil
    sizes = [min(to_whole(size * factor) + added, LARGEST_SIZE) for size in call.shape[:varying]]
    return (*sizes, *call.shape[varying:])


def _row(like: Call, least: Sequence[int], most: Sequence[int], trees_answer: bool) -> ScopeData:
    ranges = [list(ends) for ends in zip(least, most, strict=True)]
    return like.dtype, like.rhs, ranges, trees_answer
