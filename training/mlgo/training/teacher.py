"""A forest that estimates every candidate's regret on shapes that nobody measured."""

import numpy as np

from mlgo._optional import needs
from mlgo.training.arrays import Floats, Ints
from mlgo.training.probes import alignment
from mlgo.training.timings import Timings

with needs("scikit-learn", "training"):
    from sklearn.neighbors import KDTree
    from sklearn.tree import ExtraTreeRegressor

_FOREST_SIZE = 80
#: Rows and columns of C that a work-group might own. Speed steps with the number of such tiles.
_TILES = ((4, 32), (8, 64), (8, 128), (16, 64), (16, 128), (32, 256), (64, 64), (128, 128))
_GAP_NEIGHBOURS = 3
_GAP_REGRET_PER_OCTAVE = 0.02
_OUT_OF_RANGE_REGRET = 0.5


def estimate_regret(timings: Timings, probes: Ints, rng: np.random.Generator) -> Floats:
    """A row for each probe, a column for each candidate."""
    known, regret = _describe(timings.shapes), _fill_gaps(timings)
    unknown = _describe(probes)
    total = np.zeros((len(probes), len(timings.candidates)), np.float32)
    # One tree at a time: a whole forest of many-valued leaves would dwarf all other memory.
    for seed in rng.integers(2**31, size=_FOREST_SIZE):
        tree = ExtraTreeRegressor(max_features=None, random_state=seed).fit(known, regret)
        total += tree.tree_.value[:, :, 0].astype(np.float32)[tree.apply(unknown)]
    total /= _FOREST_SIZE
    _penalise_out_of_range(timings, probes, total)
    return total


def _describe(shapes: Ints) -> Floats:
    """Richer features than a .mlgo tree has, so that it inherits trends rather than accidents."""
    m, n, k, b = np.log2(shapes).T
    volumes = [m + b, m + n + b, m + k + b, n + k, m + n + k + b]
    ratios = [m - n, m - k, n - k, m + b - n]
    tiles = [np.log2(np.ceil(shapes[:, :2] / tile).prod(axis=1)) + b for tile in _TILES]
    aligned = np.log2(alignment(shapes[:, :3]))
    return np.column_stack([m, n, k, b, *volumes, *ratios, *tiles, aligned]).astype(np.float32)


def _fill_gaps(timings: Timings) -> Floats:
    """Guesses low: the tuner skips what it expects to lose, so a gap is rarely good news."""
    regret = timings.regret()
    places = np.log2(timings.shapes)
    for column, measured in zip(regret.T, timings.measured.T, strict=True):
        if measured.any() and not measured.all():
            neighbours = min(_GAP_NEIGHBOURS, int(measured.sum()))
            octaves, nearest = KDTree(places[measured]).query(places[~measured], neighbours)
            guess = column[measured][nearest].max(axis=1) + _GAP_REGRET_PER_OCTAVE * octaves[:, 0]
            column[~measured] = np.minimum(guess, 1)
    return regret


def _penalise_out_of_range(timings: Timings, probes: Ints, regret: Floats) -> None:
    """Keeps a candidate within the sizes that it was measured on, where others go further."""
    inside = np.clip(probes, timings.shapes.min(axis=0), timings.shapes.max(axis=0))
    for column, measured in zip(regret.T, timings.measured.T, strict=True):
        if measured.any() and not measured.all():
            seen = timings.shapes[measured]
            outside = ((inside < seen.min(axis=0)) | (inside > seen.max(axis=0))).any(axis=1)
            column[outside] += _OUT_OF_RANGE_REGRET
