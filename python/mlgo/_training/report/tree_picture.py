"""A tree as an icicle diagram, and as nested rules."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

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


def tree_picture(tree: _core.TreeData, palette: Palette) -> str:
    kind, *_, nodes = tree
    order = list(_depth_first(nodes))
    leaves = [1] * len(nodes)
    for at, _, _ in reversed(order):
        if not isinstance(node := nodes[at], Choice):
            leaves[at] = leaves[node[3]] + leaves[node[4]]
    look = _Look(palette, kind == "gemm-type")
    count = "1 leaf" if leaves[0] == 1 else f"{leaves[0]} leaves"
    if kind == "gemm-type":
        count += "".join(
            f' <span class="badge" style="background:{colour}">{family}</span>'
            for family, colour in FAMILY_COLOURS.items()
        )
    return (
        f"<h4>{kind} <small>{count}</small></h4>{_icicle(nodes, order, leaves, look)}"
        f"<details><summary>As rules</summary><pre>{_rules(nodes, order, look)}</pre></details>"
    )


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


def _icicle(
    nodes: list[_core.NodeData], order: list[tuple[int, int, bool]], leaves: list[int], look: _Look
) -> str:
    """Leaves reach the bottom edge, and those of deeper levels show in the last row."""
    last = min(max(level for _, level, _ in order), _MOST_LEVELS)
    scale = _WIDTH / leaves[0]
    parts, x = [], 0.0
    for at, level, _ in order:
        is_leaf, width = isinstance(nodes[at], Choice), leaves[at] * scale
        if width >= 0.2 and (is_leaf or level < last):
            label, colour, description = look(nodes[at])
            y = min(level, last) * _ROW_HEIGHT
            height = (last + 1) * _ROW_HEIGHT - y if is_leaf else _ROW_HEIGHT
            parts.append(
                f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" '
                f'fill="{colour}"><title>{escape(description)}</title></rect>'
            )
            if width > (len(label) + 0.5) * _CHARACTER_WIDTH:
                parts.append(f'<text x="{x + width / 2:.1f}" y="{y + 15}">{escape(label)}</text>')
        x += width * is_leaf
    return (
        f'<svg role="img" viewBox="0 0 {_WIDTH} {(last + 1) * _ROW_HEIGHT}">{"".join(parts)}</svg>'
    )


def _rules(nodes: list[_core.NodeData], order: list[tuple[int, int, bool]], look: _Look) -> str:
    lines = []
    for at, level, holds in order[:_MOST_RULES]:
        lead = "" if level == 0 else "then " if holds else "else "
        verb = "" if isinstance(nodes[at], Choice) else "if "
        lines.append(escape("  " * min(level, _MOST_INDENTS) + lead + verb + look(nodes[at])[2]))
    if len(order) > _MOST_RULES:
        lines.append(f"… and {len(order) - _MOST_RULES} more nodes")
    return "\n".join(lines)
