"""Runs each verb and prints its result. Each imports only what it needs."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mlgo
from mlgo import _core
from mlgo._cli import arguments as takes
from mlgo._cli.console import escaped, messages, progress_bar
from mlgo._errors import Error
from mlgo._training.files import check_output

if TYPE_CHECKING:
    from mlgo._training.learning.rounds import Gain
    from mlgo._training.trainer import Trained

#: What a verb prints with `--json`, and without.
Result = tuple[Any, str]


def run_verb(words: list[str]) -> None:
    declare, action = VERBS[words[0]]
    arguments = takes.parse(declare, words)
    wants_json = arguments.pop("json", False)
    with messages():
        data, text = action(**arguments)
    if wants_json or text:
        print(json.dumps(data, indent=2) if wants_json else escaped(text))


def _train(**arguments: Any) -> Result:
    with progress_bar("Training") as progress:
        return _trained(mlgo.train(progress=progress, **arguments), arguments["output"])


def _defaults(**arguments: Any) -> Result:
    with progress_bar("Training") as progress:
        return _trained(mlgo.defaults(progress=progress, **arguments), arguments["output"])


def _learn(
    dim: Sequence[tuple[str, list[int | range]]] = (), uninstall: bool = False, **arguments: Any
) -> Result:
    if uninstall:
        return _uninstall(arguments.get("device"))
    from mlgo._models.dimensions import gathered

    with progress_bar("Training") as progress:
        learned = mlgo.learn(progress=progress, dims=gathered(dim), **arguments)
    output, search = arguments.get("output"), learned.search
    data = {
        "file": str(output or learned.installed),
        "installed": learned.installed and str(learned.installed),
        "sets": [asdict(each) for each in learned.sets],
        "measurements": str(learned.measurements),
        "verified": learned.verified,
        "search": asdict(search),
        "gains": [{**asdict(gain), "is_better": gain.is_better} for gain in learned.gains],
    }
    places = [f"Wrote {output}"] * bool(output)
    places += [f"Installed {learned.installed}"] * bool(learned.installed)
    lines = [
        *_summaries(learned),
        *(f"{place}, from {learned.measurements}" for place in places),
        f"Verified {learned.verified} kernels on the device",
        f"Did {math.floor(100 * search.share)}% of the search, with {search.candidates} candidates"
        + (". The same command goes on from here" if search.share < 1 else ""),
        *map(_gain_text, learned.gains),
    ]
    return data, "\n".join(lines)


def _gain_text(gain: Gain) -> str:
    def figure(value: float, interval: tuple[float, float]) -> str:
        return f"{value:.2f}x" + (" ({:.2f} to {:.2f})".format(*interval) if gain.changed else "")

    return (
        f"{'Gain over' if gain.is_better else 'No better than'} the trees in use, {gain.rhs} RHS: "
        f"{figure(gain.geomean, gain.interval)} in geomean, "
        f"{figure(gain.total_time, gain.total_time_interval)} in total time; "
        f"{gain.changed} of {gain.shapes} {gain.dtype} shapes changed"
    )


def _uninstall(device: str | None) -> Result:
    from mlgo._training.learning.installed import uninstall

    removed = list(map(str, uninstall(device)))
    lines = [f"Removed {path}" for path in removed] or ["No trees were installed for this device"]
    return {"removed": removed}, "\n".join(lines)


def _trained(trained: Trained, output: str | Path) -> Result:
    data = {"file": str(output), "sets": [asdict(each) for each in trained.sets]}
    return data, "\n".join([*_summaries(trained), f"Wrote {output}"])


def _summaries(trained: Trained) -> list[str]:
    lines = []
    for each in trained.sets:
        layout = f", RHS layout {each.layout}" if each.layout else ""
        lines += [
            f"{each.ip} {each.dtype}, {each.rhs} RHS, from {' and '.join(each.devices)}",
            f"  {each.kernels} of {each.candidates} kernels, {each.leaves} leaves{layout}",
            f"  ceiling:         geomean {each.ceiling:.2%}, with perfect trees for these kernels",
            f"  trained shapes:  {each.trained}",
            f"  cross-validated: {each.cross_validated or 'skipped'}",
        ]
    return lines


def _evaluate(**arguments: Any) -> Result:
    evaluation = mlgo.evaluate(**arguments)
    if evaluation.geomean is None:
        raise Error(f"none of the file's choices was measured, on {evaluation.shapes} shapes")
    lines = [
        f"{each.ip} {each.dtype}, {each.rhs} RHS, on {each.device}: {each.score}"
        for each in evaluation.sets
    ]
    if len(lines) > 1:
        lines.append(f"In all: {evaluation}")
    return asdict(evaluation), "\n".join(lines)


def _report(**arguments: Any) -> Result:
    mlgo.report(**arguments)
    return None, f"Wrote {arguments['output']}"


def _shapes(
    model: str, dim: Sequence[tuple[str, list[int | range]]] = (), output: str = ""
) -> Result:
    from mlgo._models.dimensions import gathered
    from mlgo._models.shapes import model_rows

    check_output(output or None, [Path(model)])
    columns = ("m", "n", "k", "b", "count", "dtype", "rhs", "transpose", "options")
    rows = model_rows(model, gathered(dim))
    text = _core.shapes_text(rows).rstrip("\n")
    if output:
        _core.replace_file(output, text + "\n")
        text = f"Wrote {len(rows)} shapes to {output}"
    return [dict(zip(columns, row, strict=True)) for row in rows], text


def _rebuild(folder: Path, check: bool = False) -> Result:
    from mlgo._training import rebuild

    with progress_bar("Training") as progress:
        if not check:
            for output, trained in rebuild.rebuild(folder, progress):
                print(escaped(_trained(trained, output)[1]), flush=True)
            return None, ""
        comparisons = list(rebuild.check(folder, progress))
    for each in comparisons:
        print(escaped(f"{each.name}\n  kept:    {each.kept}\n  rebuilt: {each.rebuilt}"))
    if stale := [each.name for each in comparisons if not each.agrees]:
        raise Error(
            f"these trees do not score as rebuilt ones do: {'; '.join(stale)}. "
            f"Run: mlgo rebuild {folder}"
        )
    return None, "Every file scores as a rebuilt one does."


VERBS: dict[str, tuple[takes.Declare, Callable[..., Result]]] = {
    "learn": (takes.learn, _learn),
    "train": (takes.train, _train),
    "evaluate": (takes.evaluate, _evaluate),
    "defaults": (takes.defaults, _defaults),
    "report": (takes.report, _report),
    "shapes": (takes.shapes, _shapes),
    "rebuild": (takes.rebuild, _rebuild),
}
