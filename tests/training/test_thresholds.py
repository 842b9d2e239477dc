"""A scikit-learn tree and the file written from it agree around every threshold."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import mlgo
from mlgo import _core
from mlgo._training.export import to_nodes
from mlgo._training.tree import Tree

LARGEST = 2**31 - 1
#: For each feature, a size that it never falls with.
GROWS_WITH = {"m": 0, "n": 1, "k": 2, "b": 3, "r_mn": 0, "r_mk": 0, "r_nk": 1, "r_mnk": 0}


def numbered(leaf):
    return mlgo.Choice(f"Native:{{m0: {leaf}, n0: 1, k0: 1, }}")


def through_text(estimator):
    nodes = to_nodes(Tree.from_sklearn(estimator), numbered)
    trees = _core.assemble([("gemm-config-native", "toy", "f32", "constant", nodes)], True, [])
    return mlgo.Heuristics.parse(trees.text())


def fitted(seed):
    rng = np.random.default_rng(seed)
    # Small sizes make ties; large ones pass float32's whole numbers.
    shapes = (2 ** rng.uniform(0, (4, 14, 30)[seed % 3], (300, 4))).astype(np.int64)
    estimator = DecisionTreeRegressor(splitter=("best", "random")[seed % 2], random_state=seed)
    features = _core.features(shapes)
    # Alignment rises and falls with a size, so the search for a threshold's two sides would fail.
    features[:, _core.FEATURES.index("align_n") :] = 0
    return estimator.fit(features, rng.random(len(shapes))), shapes


def branches(estimator):
    return np.flatnonzero(estimator.tree_.children_left >= 0)


@pytest.mark.parametrize("seed", range(6))
def test_shapes_on_both_sides_of_every_threshold_reach_the_same_leaf(seed):
    estimator, shapes = fitted(seed)
    nodes = branches(estimator)
    features, thresholds = estimator.tree_.feature[nodes], estimator.tree_.threshold[nodes]
    passes = estimator.decision_path(_core.features(shapes)).toarray()
    probes = shapes[passes[:, nodes].argmax(axis=0)]
    each = np.arange(len(nodes))
    axes = [GROWS_WITH.get(_core.FEATURES[feature], 0) for feature in features]

    # Finds the greatest size for which each test still holds.
    low, high = np.zeros(len(nodes), np.int64), np.full(len(nodes), LARGEST)
    while (low < high).any():
        probes[each, axes] = middle = (low + high + 1) // 2
        holds = _core.features(probes)[each, features] <= thresholds
        low, high = np.where(holds, middle, low), np.where(holds, high, np.maximum(middle - 1, low))

    trees = through_text(estimator)
    for step in (-1, 0, 1, 2):
        probes[each, axes] = np.clip(low + step, 1, LARGEST)
        expected = [numbered(leaf) for leaf in estimator.apply(_core.features(probes))]
        assert _core.choose_all(trees, "toy", "f32", "constant", probes) == expected


@pytest.mark.parametrize("seed", range(6))
def test_the_floats_at_and_beside_every_threshold_go_the_same_way(seed):
    """Covers the values that no shape has."""
    estimator, _ = fitted(seed)
    [(*_, written)] = _core.disassemble(through_text(estimator))
    for node in branches(estimator):
        feature, comparison, threshold, *_ = written[node]
        assert (feature, comparison) == (_core.FEATURES[estimator.tree_.feature[node]], "<=")
        exact = float(estimator.tree_.threshold[node])
        at = np.float32(exact)
        for value in (np.nextafter(at, np.float32(0)), at, np.nextafter(at, np.float32(np.inf))):
            assert (float(value) <= threshold) == (float(value) <= exact)
