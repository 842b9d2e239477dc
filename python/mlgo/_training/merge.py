"""One table for several devices, by summed relative time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlgo._errors import Error
from mlgo._training.timings import Candidate, Timings, check_table_size


def relative(timings: Timings) -> Timings:
    """Divides each time by the device's best on that shape, over all families."""
    return replace(timings, times=timings.times / timings.best[:, None])


def merged(parts: Sequence[Timings]) -> Timings:
    """Averages relative times over the devices.

    On each shape, only the most widely measured candidates stand: a sum over fewer devices would
    flatter. A candidate that is faulty on any device is left out.
    """
    faulty = frozenset().union(*(part.faulty for part in parts))
    by_choice = {each.choice: each for part in parts for each in part.candidates}
    candidates: list[Candidate] = sorted(
        (each for each in by_choice.values() if each.choice not in faulty), key=str
    )
    devices_with = Counter(each.choice for part in parts for each in part.candidates)
    breadth = np.array([devices_with[each.choice] for each in candidates])
    if breadth.max(initial=0) < min(2, len(parts)):
        names = ", ".join(str(part.device) for part in parts)
        raise Error(
            f"{parts[0].dtype}, {parts[0].rhs} RHS: these devices share no working config, "
            f"so their times cannot be compared: {names}"
        )

    shapes, row_of = np.unique(
        np.concatenate([part.shapes for part in parts]), axis=0, return_inverse=True
    )
    rows_of_part = np.split(row_of.reshape(-1), np.cumsum([len(part.shapes) for part in parts]))
    column_of = {each.choice: column for column, each in enumerate(candidates)}
    measured = sum(int(part.measured.sum()) for part in parts)
    check_table_size(parts[0].device, len(shapes), len(candidates), measured)
    total = np.zeros((len(shapes), len(candidates)))
    votes = np.zeros(total.shape, np.int64)
    counts = np.ones(len(shapes))
    for part, rows in zip(parts, rows_of_part, strict=False):
        counts[rows] = np.maximum(counts[rows], part.counts)
        for each, times in zip(part.candidates, part.times.T, strict=True):
            if each.choice in column_of:
                known = np.isfinite(times)
                total[rows[known], column_of[each.choice]] += times[known]
                votes[rows[known], column_of[each.choice]] += 1

    rank = np.where(votes > 0, votes * (len(parts) + 1) + breadth, 0)
    stands = (votes > 0) & (rank == rank.max(axis=1, keepdims=True))
    times = np.where(stands, total / np.maximum(votes, 1), np.inf)
    first = parts[0]
    table = Timings(
        first.device, first.dtype, first.rhs, shapes, counts, tuple(candidates), times, faulty
    )
    return table.with_candidates(stands.any(axis=0))
