"""Turns what is to be learned into shapes files."""

import logging
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlgo import _core
from mlgo._errors import Error
from mlgo._models.dimensions import Dims
from mlgo._models.shapes import is_model, model_rows
from mlgo._training.files import StrPath

_log = logging.getLogger("mlgo")
_STANDARD_ERROR = 2


def as_shapes_files(inputs: Sequence[Path], dims: Dims | None, folder: Path) -> list[Path]:
    """Writes each model's products into the folder."""
    if dims and not any(map(is_model, inputs)):
        raise Error("sizes were given for a model's dimensions, but there is no model")
    files = list(inputs)
    for place, path in enumerate(inputs):
        if is_model(path):
            files[place] = folder / f"model-{place}.csv"
            _core.replace_file(files[place], _core.shapes_text(model_rows(path, dims)))
    return files


def record(command: Sequence[StrPath], settings: Mapping[str, str], folder: Path) -> Path:
    """Runs the program to its end. Its output goes to standard error, clear of our own."""
    path = folder / "record.csv"
    words = [os.fspath(word) for word in command]
    _log.info("recording %s", shlex.join(words))
    try:
        status = subprocess.run(
            words,
            stdout=_STANDARD_ERROR,
            env={**os.environ, **settings, "MLGO_RECORD": str(path)},
            check=False,
        ).returncode
    except OSError as error:
        raise Error(f"cannot start {words[0]}: {error.strerror}") from error
    if status != 0:
        how = (
            f"exited with status {status}" if status > 0 else f"ended: {signal.strsignal(-status)}"
        )
        raise Error(
            f"{words[0]} {how}, so nothing was learned. To learn from such a run, record it with "
            "MLGO_RECORD=shapes.csv, and pass that file to --shapes"
        )
    if not path.exists() or path.stat().st_size == 0:
        raise Error(f"{words[0]} multiplied nothing with mlgo, so there is nothing to learn")
    return path
