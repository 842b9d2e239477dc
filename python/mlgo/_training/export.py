"""Hands fitted trees to the library's writer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlgo import _core
from mlgo._core import Choice, Heuristics
from mlgo._training.fit import TreeSet
from mlgo._training.tree import Tree


def to_heuristics(sets: Sequence[TreeSet], metadata: Sequence[tuple[str, str]] = ()) -> Heuristics:
    trees = [tree for each in sets for tree in _trees_of(each)]
    return _core.assemble(trees, any(each.portfolio.device.is_gpu for each in sets), metadata)


def to_nodes(tree: Tree, choice_of: Callable[[int], Choice]) -> list[_core.NodeData]:
    return [
        choice_of(node.label)
        if node.is_leaf
        else (
            _core.FEATURES[node.feature],
            "==" if node.exact else "<=",
            node.threshold,
            node.if_true,
            node.if_false,
        )
        for node in tree.nodes
    ]


def _trees_of(trees: TreeSet) -> list[_core.TreeData]:
    table = trees.portfolio
    index = (table.device.ip, table.dtype, table.rhs)
    of_family = {each.family: each.choice for each in table.candidates}
    choices = [each.choice for each in table.candidates]
    return [("gemm-type", *index, to_nodes(trees.gemm_type, of_family.__getitem__))] + [
        (f"gemm-config-{_core.GEMM_TYPES[family]}", *index, to_nodes(tree, choices.__getitem__))
        for family, tree in trees.configs.items()
    ]
