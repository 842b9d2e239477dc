"""Gives single shapes their own answer, and changes the answer for no other shape."""

import numpy as np

from mlgo._training.arrays import Floats, Ints
from mlgo._training.tree import Node, Tree

#: The features b, k, n and m. Those that vary least come first, so that pins share tests.
_SIZES = (3, 2, 1, 0)
_LONGEST_CHAIN = 8


def pinned(tree: Tree, features: Floats, labels: Ints) -> Tree:
    """The tree, with exact tests added wherever it does not give a row of features its label."""
    result = Tree(list(tree.nodes))
    for at, rows in enumerate(tree.partition(features)):
        if tree.nodes[at].is_leaf:
            strays = rows[labels[rows] != tree.nodes[at].label]
            _pin_in_leaf(result, at, features[strays], labels[strays])
    return result.compacted()


def _pin_in_leaf(tree: Tree, leaf: int, features: Floats, labels: Ints) -> None:
    otherwise = tree.nodes[leaf]
    pending: list[tuple[int, Ints, int]] = [(leaf, np.arange(len(labels)), 0)]
    while pending:
        at, rows, sizes_matched = pending.pop()
        if len(rows) == 0:
            continue
        if sizes_matched == len(_SIZES):
            tree.nodes[at] = Node(int(labels[rows[0]]))
            continue

        feature = _SIZES[sizes_matched]
        values = np.unique(features[rows, feature])
        exact = len(values) <= _LONGEST_CHAIN
        threshold = float(values[0 if exact else len(values) // 2])
        holds = features[rows, feature] <= threshold
        if_true, if_false = tree.add(otherwise), tree.add(otherwise)
        tree.nodes[at] = Node(
            feature=feature, threshold=threshold, if_true=if_true, if_false=if_false, exact=exact
        )
        pending.append((if_true, rows[holds], sizes_matched + exact))
        pending.append((if_false, rows[~holds], sizes_matched))
