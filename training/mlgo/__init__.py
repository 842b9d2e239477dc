"""OpenCL GEMM that learns which kernel to launch."""

from mlgo._core import Choice, Heuristics, __version__
from mlgo._errors import Error, ParseError

__all__ = ["Choice", "Error", "Heuristics", "ParseError", "__version__"]
