"""OpenCL GEMM that learns which kernel to launch."""

from importlib import import_module
from typing import TYPE_CHECKING

from mlgo._core import Choice, Device, Explanation, Heuristics, __version__, devices
from mlgo._errors import Error, ParseError
from mlgo.runtime.arrays import DeviceArray, PackedRhs
from mlgo.runtime.quantization import Requantize
from mlgo.runtime.runtime import Runtime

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
    "defaults": "mlgo.training.train",
    "evaluate": "mlgo.training.evaluate",
    "learn": "mlgo.training.learn",
    "model_shapes": "mlgo.models.shapes",
    "report": "mlgo.training.report.page",
    "train": "mlgo.training.train",
}

if TYPE_CHECKING:
    from mlgo.models.shapes import model_shapes as model_shapes
    from mlgo.training.evaluate import evaluate as evaluate
    from mlgo.training.learn import learn as learn
    from mlgo.training.report.page import report as report
    from mlgo.training.train import defaults as defaults
    from mlgo.training.train import train as train
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'mlgo' has no attribute '{name}'")
        return getattr(import_module(_MODULE_OF[name]), name)

    def __dir__() -> list[str]:
        return sorted([*__all__, *_MODULE_OF])
