"""`mlgo.report`."""

from __future__ import annotations

from collections import Counter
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
from mlgo._training.report.render import render
from mlgo._training.report.tree_picture import tree_picture
from mlgo._training.score import Outcome, score_of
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

    Gains are over the trees in `baseline`, which may be "shipped", or else over the best single
    kernel.
    """
    paths = as_paths(inputs)
    named = [Path(it) for it in (mlgo_file, baseline) if it and not isinstance(it, Heuristics)]
    check_output(output, paths + named)
    trees = as_heuristics(mlgo_file)
    timings = [table.matching(only) for table in read_timings(paths, ip)]
    if baseline is None:
        baselines = [_best_single(table) for table in timings]
    elif baseline == "shipped" and not Path("shipped").is_file():
        baselines = [("the shipped trees", Outcome.of_shipped(it, ip).times) for it in timings]
    else:
        before = _as_run(as_heuristics(baseline), timings, ip)
        baselines = [(_name_of(baseline), each.times) for each in before]
    outcomes = _as_run(trees, timings, ip)

    page = render(
        title=_name_of(mlgo_file),
        facts=[("measurements", ", ".join(path.name for path in paths)), *trees.metadata],
        has_baseline_file=baseline is not None,
        profiles=tables.profiles(outcomes),
        sections=[
            _section(trees, outcome, *base)
            for outcome, base in zip(outcomes, baselines, strict=True)
        ],
    )
    if output is not None:
        _core.replace_file(output, page)
    return page


def _in_scope(trees: Heuristics, outcome: Outcome) -> list[bool]:
    timings = outcome.timings
    return _core.in_scope(trees, outcome.ip, timings.dtype, timings.rhs, timings.shapes)


def _as_run(trees: Heuristics, timings: list[Timings], ip: str | None) -> list[Outcome]:
    """Outside a learned file's scope, the shipped trees choose."""
    outcomes = outcomes_of(trees, timings, ip)
    for place, own in enumerate(outcomes):
        if not all(answers := _in_scope(trees, own)):
            shipped = Outcome.of_shipped(own.timings, ip).choices
            choices = [own.choices[i] if ours else shipped[i] for i, ours in enumerate(answers)]
            outcomes[place] = Outcome.with_choices(own.timings, own.ip, own.dtype, choices)
    return outcomes


def _name_of(trees: StrPath | Heuristics) -> str:
    return "Unnamed trees" if isinstance(trees, Heuristics) else Path(trees).name


def _best_single(timings: Timings) -> tuple[str, Floats]:
    """Of the most widely measured kernels, the one with the best geomean."""
    slowdown = np.where(timings.measured, np.log(timings.times / timings.best[:, None]), 0)
    column = np.lexsort((slowdown.sum(axis=0), -timings.measured.sum(axis=0)))[0]
    return one_line(timings.candidates[column].choice), timings.times[:, column]


def _section(
    trees: Heuristics, outcome: Outcome, baseline: str, baseline_times: Floats
) -> dict[str, object]:
    """What the page says of one device, data type and RHS use."""
    heading = {"name": str(outcome.timings), "device": str(outcome.timings.device)}
    if not any(outcome.choices):
        return {**heading, "trees": []}

    serving = _serving(trees, outcome)
    leaves = [
        node
        for kind, *_, nodes in serving
        for node in nodes
        if kind != "gemm-type" and isinstance(node, Choice)
    ]
    uses = Counter(outcome.choices)
    palette = Palette(sorted(leaves, key=lambda choice: -uses[choice]))
    return {
        **heading,
        "ip": outcome.ip,
        "stand_in": outcome.dtype if outcome.dtype != outcome.timings.dtype else None,
        "out_of_scope": _in_scope(trees, outcome).count(False),
        "score": score_of([outcome]),
        "baseline": baseline,
        "gains": list(tables.gains(outcome, baseline_times)),
        "choice_map": choice_map(trees, outcome, palette),
        "palette": palette,
        "uses": uses,
        "misses": tables.worst_shapes(outcome),
        "trees": [tree_picture(tree, palette) for tree in serving],
    }


def _serving(trees: Heuristics, outcome: Outcome) -> list[_core.TreeData]:
    """The newest trees for this RHS use, and plain ones where it has none."""
    for everything in map(_core.disassemble, _core.layers_of(trees)):
        by_kind = {
            tree[0]: tree
            for rhs in ("constant", outcome.timings.rhs)
            for tree in everything
            if (tree[1].lower(), *tree[2:4]) == (outcome.ip.lower(), outcome.dtype, rhs)
        }
        if by_kind:
            return list(by_kind.values())
    return []
