"""Trains a folder's `.mlgo` files again, as its manifest says, or checks that they still match."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

from mlgo import _core
from mlgo._core import Heuristics
from mlgo._errors import Error
from mlgo._training.compression import read_bytes
from mlgo._training.files import check_output
from mlgo._training.options import Options
from mlgo._training.readers import read_timings
from mlgo._training.score import Outcome, Score, score_of
from mlgo._training.tasks import Task, default_tasks, device_tasks
from mlgo._training.timings import Timings
from mlgo._training.trainer import Progress, Trained, train_all

MANIFEST = "manifest.json"
#: Other versions of NumPy and scikit-learn grow slightly different trees.
_GEOMEAN_TOLERANCE = 0.005
_UNMEASURED_TOLERANCE = 0.02
_PLANS = {"train": device_tasks, "defaults": default_tasks}


@dataclass(frozen=True)
class _Recipe:
    output: Path
    verb: str
    inputs: tuple[Path, ...]
    options: Options


@dataclass(frozen=True)
class Comparison:
    """One set of trees in a kept file, beside the same set trained again."""

    name: str
    kept: Score
    rebuilt: Score

    @property
    def agrees(self) -> bool:
        gap = abs((self.kept.geomean or 0) - (self.rebuilt.geomean or 0))
        unmeasured = abs(self.kept.unmeasured - self.rebuilt.unmeasured) / self.kept.shapes
        return gap <= _GEOMEAN_TOLERANCE and unmeasured <= _UNMEASURED_TOLERANCE


def rebuild(folder: Path, progress: Progress | None = None) -> Iterator[tuple[Path, Trained]]:
    for recipe, tasks in _planned(folder):
        trained = train_all(tasks, recipe.options, progress)
        trained.heuristics.save(recipe.output)
        yield recipe.output, trained


def check(folder: Path, progress: Progress | None = None) -> Iterator[Comparison]:
    """Writes nothing, and skips cross-validation, which does not change the trees."""
    for recipe, tasks in _planned(folder):
        kept = Heuristics.load(recipe.output)
        trained = train_all(tasks, replace(recipe.options, folds=0), progress)
        for task, summary in zip(tasks, trained.sets, strict=True):
            score = score_of([Outcome.of(kept, summary.ip, task.timings)])
            yield Comparison(f"{recipe.output.name}: {task.timings}", score, summary.trained)


def _planned(folder: Path) -> Iterator[tuple[_Recipe, list[Task]]]:
    @cache
    def tables(inputs: tuple[Path, ...]) -> list[Timings]:
        return read_timings(list(inputs))

    for recipe in _read_manifest(folder):
        yield recipe, _PLANS[recipe.verb](tables(recipe.inputs), recipe.options)


def _read_manifest(folder: Path) -> list[_Recipe]:
    path = folder / MANIFEST
    text = _core.decode_text(path, read_bytes(path))
    try:
        manifest = json.loads(text)
        if manifest["version"] != 1:
            raise Error(f"version {manifest['version']!r} is not one that this mlgo reads (1)")
        recipes = []
        for name, entry in manifest["files"].items():
            verb, inputs = entry.pop("verb"), entry.pop("inputs")
            if verb not in _PLANS or not isinstance(inputs, list):
                raise Error(f"{name}: expected the verb train or defaults, and a list of inputs")
            options = [option.name for option in fields(Options)]
            if unknown := sorted(entry.keys() - options):
                raise Error(f"{name}: expected one of {', '.join(options)}, saw '{unknown[0]}'")
            paths = tuple(folder / each for each in inputs)
            recipes.append(_Recipe(folder / name, verb, paths, Options(**entry)))
    except KeyError as error:
        raise Error(f"{path}: {error} is missing") from error
    except (Error, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise Error(f"{path}: {error}") from error
    for recipe in recipes:
        check_output(recipe.output, [path, *(each for other in recipes for each in other.inputs)])
    return recipes
