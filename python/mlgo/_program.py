"""Finds the `mlgo` program, which has the verbs that run on a device."""

import os
from pathlib import Path

from mlgo._errors import Error


def program() -> str:
    bundled = Path(__file__).parent / "bin" / "mlgo"
    path = Path(os.environ.get("MLGO_PROGRAM") or bundled)
    if not path.is_file():
        raise Error(
            f"the mlgo program is not at {path}. Install the package again with pip, "
            "or name the program in MLGO_PROGRAM"
        )
    return str(path)
