"""A tree as an icicle diagram, and as nested rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._core import Choice
from mlgo._training.report.palette import FAMILY_COLOURS, Palette
from mlgo._training.timings import one_line

_WIDTH = 1100
_ROW_HEIGHT = 22
_CHARACTER_WIDTH = 6.4
_MOST_LEVELS = 14
_MOST_RULES = 5000
_MOST_INDENTS = 40


@dataclass(frozen=True)
class Box:
    x: float
    y: int
    width: float
    height: int
    label: str  #: Empty where it would not fit.
    colour: str
    description: str


@dataclass(frozen=True)
class TreePicture:
    kind: str
    leaves: int
    width: int
    height: int
    boxes: list[Box]
    rules: list[str]


def tree_picture(tree: _core.TreeData, palette: Palette) -> TreePicture:
    kind, *_, nodes = tree
    order = list(_depth_first(nodes))
    leaves = [1] * len(nodes)
    for at, _, _ in reversed(order):
        if not isinstance(node := nodes[at], Choice):
            leaves[at] = leaves[node[3]] + leaves[node[4]]
    look = _Look(palette, kind == "gemm-type")
    boxes = list(_icicle(nodes, order, leaves, look))
    height = (_last_level(order) + 1) * _ROW_HEIGHT
    return TreePicture(kind, leaves[0], _WIDTH, height, boxes, _rules(nodes, order, look))


class _Look:
    """The label, colour and description of a node."""

    def __init__(self, palette: Palette, shows_families: bool) -> None:
        self._palette = palette
        self._shows_families = shows_families

    def __call__(self, node: _core.NodeData) -> tuple[str, str, str]:
        if not isinstance(node, Choice):
            threshold = np.format_float_positional(np.float32(node[2]), trim="-")
            test = f"{node[0]} {node[1]} {threshold}"
            return test, "#e6e8ec", test
        if self._shows_families:
            return node.family, FAMILY_COLOURS[node.family], node.family
        number = self._palette.numbers[node]
        return str(number), self._palette.colour(node), f"kernel {number}: {one_line(node)}"


def _depth_first(nodes: list[_core.NodeData]) -> Iterator[tuple[int, int, bool]]:
    """Each node's place, its level, and whether its parent's test holds."""
    pending = [(0, 0, True)]
    while pending:
        at, level, _ = visit = pending.pop()
        yield visit
        if not isinstance(node := nodes[at], Choice):
            pending += [(node[4], level + 1, False), (node[3], level + 1, True)]


def _last_level(order: list[tuple[int, int, bool]]) -> int:
    return min(max(level for _, level, _ in order), _MOST_LEVELS)


def _icicle(
    nodes: list[_core.NodeData], order: list[tuple[int, int, bool]], leaves: list[int], look: _Look
) -> Iterator[Box]:
    """Leaves reach the bottom edge, and those of deeper levels show in the last row."""
    last = _last_level(order)
    scale = _WIDTH / leaves[0]
    x = 0.0
    for at, level, _ in order:
        is_leaf, width = isinstance(nodes[at], Choice), leaves[at] * scale
        if width >= 0.2 and (is_leaf or level < last):
            label, colour, description = look(nodes[at])
            y = min(level, last) * _ROW_HEIGHT
            height = (last + 1) * _ROW_HEIGHT - y if is_leaf else _ROW_HEIGHT
            fits = width > (len(label) + 0.5) * _CHARACTER_WIDTH
            yield Box(x, y, width, height, label if fits else "", colour, description)
        x += width * is_leaf


def _rules(
    nodes: list[_core.NodeData], order: list[tuple[int, int, bool]], look: _Look
) -> list[str]:
    lines = []
    for at, level, holds in order[:_MOST_RULES]:
        lead = "" if level == 0 else "then " if holds else "else "
        verb = "" if isinstance(nodes[at], Choice) else "if "
        lines.append("  " * min(level, _MOST_INDENTS) + lead + verb + look(nodes[at])[2])
    if len(order) > _MOST_RULES:
        lines.append(f"… and {len(order) - _MOST_RULES} more nodes")
    return lines
