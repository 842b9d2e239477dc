"""Runs each verb and prints its result. Each imports only what it needs."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mlgo
from mlgo._errors import Error
from mlgo.cli.console import messages, progress_bar

if TYPE_CHECKING:
    from mlgo.training.trainer import Trained

#: What a verb prints with `--json`, and without.
Result = tuple[Any, str]


def run_verb(verb: str, arguments: dict[str, Any]) -> None:
    wants_json = arguments.pop("json", False)
    with messages():
        data, text = _VERBS[verb](**arguments)
    if wants_json or text:
        print(json.dumps(data, indent=2) if wants_json else text)


def _train(**arguments: Any) -> Result:
    with progress_bar("Training") as progress:
        return _trained(mlgo.train(progress=progress, **arguments), arguments["output"])


def _defaults(**arguments: Any) -> Result:
    with progress_bar("Training") as progress:
        return _trained(mlgo.defaults(progress=progress, **arguments), arguments["output"])


def _trained(trained: Trained, output: str | Path) -> Result:
    lines = []
    for each in trained.sets:
        layout = f", RHS layout {each.layout}" if each.layout else ""
        lines += [
            f"{each.ip} {each.dtype}, {each.rhs} RHS, from {' and '.join(each.devices)}",
            f"  {each.kernels} of {each.candidates} kernels, {each.leaves} leaves{layout}",
            f"  trained shapes:  {each.trained}",
            f"  cross-validated: {each.cross_validated or 'skipped'}",
        ]
    data = {"file": str(output), "sets": [asdict(each) for each in trained.sets]}
    return data, "\n".join([*lines, f"Wrote {output}"])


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


def _rebuild(folder: Path, check: bool = False) -> Result:
    from mlgo.training import rebuild

    with progress_bar("Training") as progress:
        if not check:
            for output, trained in rebuild.rebuild(folder, progress):
                print(_trained(trained, output)[1], flush=True)
            return None, ""
        comparisons = list(rebuild.check(folder, progress))
    for each in comparisons:
        print(f"{each.name}\n  kept:    {each.kept}\n  rebuilt: {each.rebuilt}")
    if stale := [each.name for each in comparisons if not each.agrees]:
        raise Error(
            f"these trees do not score as rebuilt ones do: {'; '.join(stale)}. "
            f"Run: mlgo rebuild {folder}"
        )
    return None, "Every file scores as a rebuilt one does."


_VERBS: dict[str, Callable[..., Result]] = {
    "train": _train,
    "evaluate": _evaluate,
    "defaults": _defaults,
    "rebuild": _rebuild,
}
