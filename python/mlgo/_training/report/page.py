"""`mlgo.report`."""

from __future__ import annotations

from collections import Counter
from html import escape
from importlib.resources import files
from pathlib import Path

import numpy as np

from mlgo import _core
from mlgo._core import Choice, Heuristics
from mlgo._training.arrays import Floats
from mlgo._training.evaluate import as_heuristics, outcomes_of
from mlgo._training.files import Inputs, StrPath, as_paths, check_output
from mlgo._training.readers import read_timings
from mlgo._training.report import tables
from mlgo._training.report.choice_map import choice_map
from mlgo._training.report.palette import Palette
from mlgo._training.report.tree_picture import tree_picture
from mlgo._training.score import Outcome, Score, score_of
from mlgo._training.timings import Timings, one_line


def report(
    mlgo_file: StrPath | Heuristics,
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    baseline: StrPath | Heuristics | None = None,
    ip: str | None = None,
    only: str | None = None,
) -> str:
    """Returns one self-contained HTML page, and writes it if there is an `output`.

    Gains are over the trees in `baseline`, or else over the best single kernel.
    """
    paths = as_paths(inputs)
    named = [Path(it) for it in (mlgo_file, baseline) if it and not isinstance(it, Heuristics)]
    check_output(output, paths + named)
    trees = as_heuristics(mlgo_file)
    timings = [table.matching(only) for table in read_timings(paths, ip)]
    if baseline is None:
        baselines = [_best_single(table) for table in timings]
    else:
        before = outcomes_of(as_heuristics(baseline), timings, ip)
        baselines = [(escape(_name_of(baseline)), each.times) for each in before]

    title = escape(_name_of(mlgo_file))
    facts = [("measurements", ", ".join(path.name for path in paths)), *trees.metadata]
    page = "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>mlgo: {title}</title>",
            f"<style>\n{files(__package__).joinpath('style.css').read_text('utf-8')}</style>",
            f"<h1>{title}</h1>",
            *(f"<div><small>{escape(key)}:</small> {escape(text)}</div>" for key, text in facts),
            *(
                _section(trees, outcome, *base)
                for outcome, base in zip(outcomes_of(trees, timings, ip), baselines, strict=True)
            ),
            "</html>\n",
        ]
    )
    page = page.encode("utf-8", "replace").decode()  # File names need not be UTF-8.
    if output is not None:
        _core.replace_file(output, page)
    return page


def _name_of(trees: StrPath | Heuristics) -> str:
    return "Unnamed trees" if isinstance(trees, Heuristics) else Path(trees).name


def _best_single(timings: Timings) -> tuple[str, Floats]:
    """Of the most widely measured kernels, the one with the best geomean."""
    slowdown = np.where(timings.measured, np.log(timings.times / timings.best[:, None]), 0)
    column = np.lexsort((slowdown.sum(axis=0), -timings.measured.sum(axis=0)))[0]
    name = escape(one_line(timings.candidates[column].choice))
    return f"the best single kernel, <code>{name}</code>", timings.times[:, column]


def _section(trees: Heuristics, outcome: Outcome, baseline: str, baseline_times: Floats) -> str:
    timings = outcome.timings
    heading = f"<h2>{escape(str(timings))} <small>on {escape(str(timings.device))}</small></h2>"
    if not any(outcome.choices):
        return f'{heading}<p class="warning">The file has no trees for these measurements.</p>'

    serving = _serving(trees, outcome)
    leaves = [
        node
        for kind, *_, nodes in serving
        for node in nodes
        if kind != "gemm-type" and isinstance(node, Choice)
    ]
    uses = Counter(outcome.choices)
    palette = Palette(sorted(leaves, key=lambda choice: -uses[choice]))
    return "\n".join(
        [
            heading,
            _figures(score_of([outcome])),
            '<p class="note">Shapes that the trees were trained on flatter these figures.</p>',
            _part("Gain by class of shape", f"Geomeans. The baseline is {baseline}."),
            tables.gains(outcome, baseline_times),
            _part(
                "Choices over M and N",
                "Numbers name the kernels below. Dots are measured shapes with a K within 2×.",
            ),
            choice_map(trees, outcome, palette),
            tables.kernels(outcome, palette),
            _part("Worst shapes", "Where the choice is furthest from the fastest one measured."),
            tables.worst_shapes(outcome, palette),
            _part(
                f"Trees for {escape(outcome.ip)}",
                "Read from the top: the left part is where a test holds. Point at a box to see it.",
            ),
            *(tree_picture(tree, palette) for tree in serving),
        ]
    )


def _serving(trees: Heuristics, outcome: Outcome) -> list[_core.TreeData]:
    """The trees for this RHS use, and plain ones where it has none."""
    everything = _core.disassemble(trees)
    by_kind = {
        tree[0]: tree
        for rhs in ("constant", outcome.timings.rhs)
        for tree in everything
        if (tree[1].lower(), *tree[2:4]) == (outcome.ip.lower(), outcome.timings.dtype, rhs)
    }
    return list(by_kind.values())


def _part(title: str, note: str) -> str:
    return f'<h3>{title}</h3><p class="note">{note}</p>'


def _figures(score: Score) -> str:
    shares = {
        "of the best speed, in geomean": score.geomean,
        "at the 5th percentile": score.p5,
        "on the worst shape": score.worst,
    }
    cards = [(f"{share:.1%}", name) for name, share in shares.items() if share is not None]
    cards.append((f"{score.shapes:,}", "shapes"))
    boxes = "".join(f"<div><b>{figure}</b>{name}</div>" for figure, name in cards)
    warning = (
        f'<p class="warning">The choice was not measured on {score.unmeasured} of these shapes, '
        "which are not in the figures.</p>"
    )
    return f'<div class="figures">{boxes}</div>{warning if score.unmeasured else ""}'
