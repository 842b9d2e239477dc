"""OpenCL GEMM that learns which kernel to launch. Only the names here are public."""

import importlib as _importlib
import typing as _typing

from mlgo._core import Choice, Device, Explanation, Heuristics, __version__, devices
from mlgo._errors import Error, ParseError
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.packed import PackedRhs
from mlgo._runtime.quantization import Requantize
from mlgo._runtime.runtime import Runtime

__all__ = [
    "Choice",
    "Device",
    "DeviceArray",
    "Error",
    "Explanation",
    "Heuristics",
    "PackedRhs",
    "ParseError",
    "Requantize",
    "Runtime",
    "__version__",
    "devices",
]

# These load on first use, and with them scikit-learn, matplotlib or onnx.
_MODULE_OF = {
    "defaults": "mlgo._training.train",
    "evaluate": "mlgo._training.evaluate",
    "learn": "mlgo._training.learn",
    "model_shapes": "mlgo._models.shapes",
    "report": "mlgo._training.report.page",
    "train": "mlgo._training.train",
}

if _typing.TYPE_CHECKING:
    from mlgo._models.shapes import model_shapes as model_shapes
    from mlgo._training.evaluate import evaluate as evaluate
    from mlgo._training.learn import learn as learn
    from mlgo._training.report.page import report as report
    from mlgo._training.train import defaults as defaults
    from mlgo._training.train import train as train
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'mlgo' has no attribute '{name}'")
        return getattr(_importlib.import_module(_MODULE_OF[name]), name)

    def __dir__() -> list[str]:
        return sorted([*__all__, *_MODULE_OF])
