"""What to believe of a candidate where it was not measured.

The tuner skips what it expects to lose, and what does not suit a shape, so a gap is rarely good
news. But a budget that ran out leaves gaps too, and those should not count against a candidate.
"""

import numpy as np

from mlgo._optional import needs
from mlgo.training.arrays import Floats, Ints
from mlgo.training.timings import Timings

with needs("scikit-learn", "training"):
    from sklearn.neighbors import KDTree

_NEIGHBOURS = 3
_REGRET_PER_OCTAVE = 0.02
_PENALTY = 0.5


def fill_gaps(timings: Timings) -> Floats:
    """The regret, with each gap as bad as the worst of the nearest measured shapes."""
    regret = timings.regret()
    places = np.log2(timings.shapes)
    for column, measured in zip(regret.T, timings.measured.T, strict=True):
        if measured.any() and not measured.all():
            neighbours = min(_NEIGHBOURS, int(measured.sum()))
            octaves, nearest = KDTree(places[measured]).query(places[~measured], neighbours)
            guess = column[measured][nearest].max(axis=1) + _REGRET_PER_OCTAVE * octaves[:, 0]
            column[~measured] = np.minimum(guess, 1)
    return regret


def penalise_deserted(
    timings: Timings, at_shapes: Floats, at_probes: Floats, regret: Floats
) -> None:
    """Keeps a candidate from regions where it was measured under half as often as is usual for it.

    The two arrays hold the share of the shapes nearby on which each candidate was measured.
    """
    usual = (at_shapes * timings.measured).sum(axis=0) / timings.measured.sum(axis=0)
    regret += _PENALTY * np.maximum(1 - at_probes / (usual / 2).astype(np.float32), 0)


def penalise_out_of_range(timings: Timings, probes: Ints, regret: Floats) -> None:
    """Keeps a candidate within the sizes that it was measured on, where others go further."""
    inside = np.clip(probes, timings.shapes.min(axis=0), timings.shapes.max(axis=0))
    for column, measured in zip(regret.T, timings.measured.T, strict=True):
        if measured.any() and not measured.all():
            seen = timings.shapes[measured]
            outside = ((inside < seen.min(axis=0)) | (inside > seen.max(axis=0))).any(axis=1)
            column[outside] += _PENALTY
