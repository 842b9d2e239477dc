"""`mlgo.model_shapes`, and the typed rows behind it."""

import os
from collections import Counter
from pathlib import Path

from mlgo._models.dimensions import Dims
from mlgo._models.rows import Row, Shape


def is_model(path: str | os.PathLike[str]) -> bool:
    """Whether the file is to be read as a model, rather than as a table."""
    return _is_gguf(Path(path)) or Path(path).suffix.lower() == ".onnx"


def model_rows(model: str | os.PathLike[str], dims: Dims | None = None) -> list[Row]:
    """A model's products as the rows of a record, for `_core.shapes_text`."""
    if _is_gguf(Path(model)):
        from mlgo._models.gguf_model import count_products
    else:
        from mlgo._models.onnx_model import count_products
    counts = count_products(model, dims or {})
    return [(*shape, count, *traits) for (shape, traits), count in counts.items()]


def model_shapes(model: str | os.PathLike[str], dims: Dims | None = None) -> dict[Shape, int]:
    """Counts the (m, n, k, b) of an ONNX or GGUF model's matrix products and convolutions.

    `dims` sizes the symbolic dimensions; a GGUF model has one, "tokens". Lists give the shapes for
    every combination. A `range` is thinned out to a few sizes, which get the counts of the rest.
    """
    shapes: Counter[Shape] = Counter()
    for row in model_rows(model, dims):
        shapes[row[:4]] += row[4]
    return dict(shapes)


def _is_gguf(path: Path) -> bool:
    """By its first bytes too, since some programs keep models under a hash with no suffix."""
    if path.suffix.lower() == ".gguf":
        return True
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"
