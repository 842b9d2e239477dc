"""Estimates every candidate's regret on shapes that nobody measured.

A forest over shapes gives a first estimate. Boosted trees over pairs of a shape and a candidate
then give a second opinion on the leaders. The two err in different places, so their mean is better
than either.
"""

import numpy as np

from mlgo._optional import needs
from mlgo._training.arrays import Floats, Ints
from mlgo._training.describe import Pairs, describe_shapes
from mlgo._training.gaps import filled_regret, penalise_deserted, penalise_out_of_range
from mlgo._training.timings import Timings

with needs("scikit-learn", "training"):
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.tree import ExtraTreeRegressor
    from threadpoolctl import threadpool_limits

_FOREST_SIZE = 60
_COVERAGE_FOREST_SIZE = 20
_LEADERS = 6
_BOOSTING_ROUNDS = 100
#: With fewer times than this, boosting has nothing to add.
_FEWEST_TIMES_TO_BOOST = 2000
_PROBES_AT_ONCE = 20_000


def estimate_regret(timings: Timings, probes: Ints, rng: np.random.Generator) -> Floats:
    """A row for each measured shape and then for each probe, a column for each candidate."""
    known, unknown = describe_shapes(timings.shapes), describe_shapes(probes)
    filled = filled_regret(timings)
    regret = _forest(known, filled, unknown, _FOREST_SIZE, 1, rng)
    if timings.measured.sum() >= _FEWEST_TIMES_TO_BOOST:
        # One thread, as the order of a parallel sum would change the file.
        with threadpool_limits(1, "openmp"):
            _add_second_opinion(timings, filled, probes, regret, rng)
    regret = np.concatenate([filled, regret], dtype=np.float32)
    if not timings.measured.all():
        everywhere = np.concatenate([known, unknown])
        measured = timings.measured.astype(float)
        coverage = _forest(known, measured, everywhere, _COVERAGE_FOREST_SIZE, 3, rng)
        penalise_deserted(timings, coverage, regret)
        penalise_out_of_range(timings, np.concatenate([timings.shapes, probes]), regret)
    return regret


def _forest(
    known: Floats, targets: Floats, unknown: Floats, size: int, leaf: int, rng: np.random.Generator
) -> Floats:
    total = np.zeros((len(unknown), targets.shape[1]), np.float32)
    # One tree at a time: a whole forest of many-valued leaves would dwarf all other memory.
    for seed in rng.integers(2**31, size=size):
        tree = ExtraTreeRegressor(max_features=None, min_samples_leaf=leaf, random_state=seed)
        values = tree.fit(known, targets).tree_.value[:, :, 0].astype(np.float32)
        total += values[tree.apply(unknown, check_input=False)]
    total /= size
    return total


def _add_second_opinion(
    timings: Timings, filled: Floats, probes: Ints, regret: Floats, rng: np.random.Generator
) -> None:
    pairs = Pairs(timings.candidates, timings.dtype)
    rows, columns = np.nonzero(timings.measured)
    model = HistGradientBoostingRegressor(
        max_iter=_BOOSTING_ROUNDS,
        learning_rate=0.17,
        max_leaf_nodes=63,
        early_stopping=False,
        random_state=rng.integers(2**31),
    )
    model.fit(pairs.describe(timings.shapes[rows], columns), filled[rows, columns])
    for start in range(0, len(probes), _PROBES_AT_ONCE):
        some = slice(start, start + _PROBES_AT_ONCE)
        leaders = np.argsort(regret[some], axis=1, kind="stable")[:, :_LEADERS]
        shapes = np.repeat(probes[some], leaders.shape[1], axis=0)
        second = model.predict(pairs.describe(shapes, leaders.ravel())).reshape(leaders.shape)
        first = np.take_along_axis(regret[some], leaders, axis=1)
        np.put_along_axis(regret[some], leaders, (first + second) / 2, axis=1)
