"""What to believe of a candidate where it was not measured.

The tuner skips what it expects to lose, and what does not suit a shape, so a gap is rarely good
news. But a budget that ran out leaves gaps too, and then the best that was measured may be poor.
"""

import numpy as np

from mlgo._optional import needs
from mlgo._training.arrays import Floats, Ints, Mask
from mlgo._training.timings import Timings

with needs("scikit-learn", "training"):
    from sklearn.neighbors import KDTree

_NEIGHBOURS = 3
_DOUBT = 0.5
_SLOWDOWN_PER_OCTAVE = 0.02
#: A candidate has deserted a region if it is measured there less than this share of its usual rate.
_DESERTED = 0.15
#: A candidate is out of range at this many times the most work that it was measured on.
_MOST_WORK = 16


def filled_regret(timings: Timings) -> Floats:
    """The regret, with each gap guessed from the nearest shapes that have that candidate."""
    times = timings.times.copy()
    places = np.log2(timings.shapes)
    best = timings.best
    for column, measured in enumerate(timings.measured.T):
        if measured.all():
            continue
        gaps, known = np.flatnonzero(~measured), np.flatnonzero(measured)
        octaves, nearest = KDTree(places[known]).query(places[gaps], min(_NEIGHBOURS, len(known)))
        guesses = np.log([_by_analogy(timings, gaps, known[rows], column) for rows in nearest.T])
        guess = (1 - _DOUBT) * guesses.mean(axis=0) + _DOUBT * guesses.max(axis=0)
        guess = np.exp(guess + _SLOWDOWN_PER_OCTAVE * octaves[:, 0])
        unsuited = _out_of_range(timings, measured, timings.shapes[gaps])
        times[gaps, column] = np.where(unsuited, np.maximum(guess, best[gaps]), guess)
    return np.asarray(1 - times.min(axis=1, keepdims=True) / times)


def _by_analogy(timings: Timings, rows: Ints, models: Ints, column: int) -> Floats:
    """Scales a candidate's times on other shapes, by the best candidate that both shapes have."""
    here, there = timings.times[rows], timings.times[models]
    both = np.isfinite(here) & np.isfinite(there)
    both |= ~both.any(axis=1, keepdims=True)
    scale = here.min(axis=1, where=both, initial=np.inf)
    scale /= there.min(axis=1, where=both, initial=np.inf)
    return np.asarray(there[:, column] * scale)


def penalise_deserted(timings: Timings, coverage: Floats, regret: Floats) -> None:
    """Keeps a candidate from regions where it was hardly ever measured.

    `coverage` is the share of the shapes nearby on which each candidate was measured. Its first
    rows are for the measured shapes.
    """
    at_shapes = coverage[: len(timings.shapes)]
    usual = (at_shapes * timings.measured).sum(axis=0) / timings.measured.sum(axis=0)
    regret += coverage < _DESERTED * usual


def penalise_out_of_range(timings: Timings, probes: Ints, regret: Floats) -> None:
    """Keeps a candidate within the sizes that it was measured on, where others go further."""
    inside = np.clip(probes, timings.shapes.min(axis=0), timings.shapes.max(axis=0))
    for column, measured in zip(regret.T, timings.measured.T, strict=True):
        column += _out_of_range(timings, measured, inside)


def _out_of_range(timings: Timings, measured: Mask, shapes: Ints) -> Mask:
    """A bound on one size counts only if some shape went without the candidate for that alone.

    A kernel for one row that missed the widest shape because it had many rows may well suit it.
    """
    seen = timings.shapes[measured]

    def bounds_passed(by: Ints) -> Mask:
        return np.hstack([by < seen.min(axis=0), by > seen.max(axis=0)])

    passed = bounds_passed(timings.shapes)
    is_proven = passed[passed.sum(axis=1) == 1].any(axis=0)
    # A shape that passes no proven bound went without it for any of those that it does pass.
    is_proven |= passed[~(passed & is_proven).any(axis=1)].any(axis=0)
    work = np.minimum(
        shapes.prod(axis=1, dtype=float), timings.shapes.prod(axis=1, dtype=float).max()
    )
    is_too_large = work > _MOST_WORK * seen.prod(axis=1, dtype=float).max()
    return np.asarray((bounds_passed(shapes) & is_proven).any(axis=1) | is_too_large)
