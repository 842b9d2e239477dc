"""The paths that a verb is given."""

import os
from collections.abc import Iterable
from pathlib import Path

from mlgo import _core
from mlgo._errors import Error

StrPath = str | os.PathLike[str]
Inputs = StrPath | Iterable[StrPath]

ARM_SUFFIXES = (".gemmtuner_benchmark", ".mlgo_benchmark")


def as_paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))


def files_of(path: Path) -> list[Path]:
    """The file itself, or the results of Arm's tuner that a folder holds."""
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.rglob("*") if each.suffix.lower() in ARM_SUFFIXES)


def check_output(output: StrPath | None, inputs: list[Path]) -> None:
    """Refuses, before any work is done, an output that is an input or has no place to go."""
    if output is None:
        return
    target = Path(output)
    if target.is_dir():
        raise Error(f"{target}: the output is a folder")
    if not target.parent.is_dir():
        raise Error(f"{target}: the folder {target.parent} does not exist")
    _core.refuse_to_overwrite(target, [file for each in inputs for file in files_of(each)])
