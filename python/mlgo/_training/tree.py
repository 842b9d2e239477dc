"""A decision tree under construction."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mlgo._training.arrays import Floats, Ints

#: In a branch, for the label; in a leaf, for the feature and the children.
NONE = -1


class Node(NamedTuple):
    """A leaf, or a branch that tests `feature <= threshold`, or `==` if it is `exact`."""

    label: int = NONE
    feature: int = NONE
    threshold: float = 0.0
    if_true: int = NONE
    if_false: int = NONE
    exact: bool = False

    @property
    def is_leaf(self) -> bool:
        return self.feature == NONE


@dataclass
class Tree:
    """Node 0 is the root, and children come after their parent."""

    nodes: list[Node] = field(default_factory=list)

    @classmethod
    def from_sklearn(cls, estimator: Any) -> Tree:
        """Copies a fitted scikit-learn tree. Each leaf's label is its node number there."""
        source = estimator.tree_
        # scikit-learn compares a float32 with a double. Rounding down keeps every outcome.
        nearest = source.threshold.astype(np.float32)
        below = np.nextafter(nearest, np.float32(-np.inf))
        thresholds = np.where(nearest > source.threshold, below, nearest)
        columns = (source.feature, thresholds, source.children_left, source.children_right)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return cls([Node(at) if row[2] < 0 else Node(NONE, *row) for at, row in enumerate(rows)])

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def partition(self, features: Floats) -> list[Ints]:
        """For each node, the rows that pass through it. Only for trees with no exact tests."""
        rows_at: list[Ints] = [np.arange(len(features))] * len(self.nodes)
        for at, node in enumerate(self.nodes):
            if not node.is_leaf:
                rows = rows_at[at]
                holds = features[rows, node.feature] <= node.threshold
                rows_at[node.if_true], rows_at[node.if_false] = rows[holds], rows[~holds]
        return rows_at

    def labels(self, features: Floats) -> Ints:
        labels = np.zeros(len(features), np.int64)
        for node, rows in zip(self.nodes, self.partition(features), strict=True):
            if node.is_leaf:
                labels[rows] = node.label
        return labels

    @property
    def leaf_count(self) -> int:
        return (len(self.nodes) + 1) // 2

    def compacted(self) -> Tree:
        """Merges equal sibling leaves, drops unreachable nodes and renumbers depth first."""
        nodes = list(self.nodes)
        for at in reversed(range(len(nodes))):
            if not nodes[at].is_leaf:
                first, second = nodes[nodes[at].if_true], nodes[nodes[at].if_false]
                if first.is_leaf and first == second:
                    nodes[at] = first

        number_of: dict[int, int] = {}
        pending = [0]
        while pending:
            at = pending.pop()
            number_of[at] = len(number_of)
            if not nodes[at].is_leaf:
                pending += [nodes[at].if_false, nodes[at].if_true]
        return Tree(
            [
                node
                if node.is_leaf
                else node._replace(
                    if_true=number_of[node.if_true], if_false=number_of[node.if_false]
                )
                for node in (nodes[at] for at in number_of)
            ]
        )
