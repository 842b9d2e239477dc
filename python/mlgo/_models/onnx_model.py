"""The matrix products and convolutions of an ONNX model."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from mlgo._core import LARGEST_SIZE
from mlgo._errors import Error
from mlgo._models.calls import MISFITS, UnsizedError
from mlgo._models.dimensions import Dims, combinations
from mlgo._models.inference import UNSET_DIMENSION, Step, dimension_names, steps_of
from mlgo._models.operands import traits_of
from mlgo._models.products import products_of
from mlgo._models.rows import Counts, Shape, Traits
from mlgo._optional import needs

with needs("onnx", "reading a model"):
    import onnx
    import onnx.inliner
    from google.protobuf.message import DecodeError

_log = logging.getLogger("mlgo")
#: An operator whose name holds one of these has a matrix product inside.
_WORDS = ("Attention", "Conv", "Einsum", "Gemm", "GRU", "LSTM", "MatMul", "MoE", "RNN")


def count_products(model: str | os.PathLike[str], dims: Dims, /) -> Counts:
    proto = _load(model)
    free = _free_dimensions(proto)
    unset = [name for name in free if name not in dims]

    counts: Counter[tuple[Shape, Traits]] = Counter()
    left_out: dict[str, dict[str, None]] = defaultdict(dict)  # The nodes, by cause.
    assumed_after: dict[str, None] = {}
    untyped: dict[str, None] = {}
    for sizes, runs in combinations(model, dims, free):
        for step in steps_of(proto, Path(model).parent, sizes):
            call = step.call
            try:
                inside = _shapes_in(step, str(model))
            except UnsizedError as error:
                cause = step.causes[error.name]
                if cause == UNSET_DIMENSION:
                    advice = " ".join(f"--dim {name}=VALUE" for name in unset)
                    message = f"{model}: the sizes of {call} are not known. Give {advice}"
                    raise Error(message) from None
                left_out[cause][str(call)] = None
                continue
            for position, shape in enumerate(inside):
                traits = traits_of(call, position, step.constants)
                counts[shape, traits] += runs
                if not traits.dtype:
                    untyped[str(call)] = None
            if inside and step.assumed_after:
                assumed_after[step.assumed_after] = None
            if not inside and any(w in op for op in _operators_in(call.node) for w in _WORDS):
                left_out[f"the products of {call.node.op_type} are not read"][str(call)] = None

    reasons = [f"{_first_of(list(nodes))}: {cause}" for cause, nodes in left_out.items()]
    for reason in reasons:
        _log.warning("%s: left out %s", model, reason)
    if assumed_after:
        _log.warning(
            "%s: the sizes after %s cannot be inferred, so they are those that the file declares",
            model,
            " and ".join(assumed_after),
        )
    if untyped:
        _log.warning(
            "%s: mlgo does not multiply the types of %s, so those rows have no dtype",
            model,
            _first_of(list(untyped)),
        )
    found = {(shape, traits): count for (shape, traits), count in counts.items() if all(shape)}
    if not found:
        first = f"; left out {reasons[0]}" if reasons else ""
        raise Error(f"{model}: there is no MatMul, Gemm or Conv with known sizes{first}")
    return found


def _first_of(nodes: list[str]) -> str:
    return nodes[0] if len(nodes) == 1 else f"{nodes[0]} and {len(nodes) - 1} more"


def _load(path: str | os.PathLike[str]) -> onnx.ModelProto:
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except OSError as error:
        raise Error(f"cannot read '{path}': {error.strerror}") from error
    except DecodeError as error:
        raise Error(f"{path}: not an ONNX model: {error}") from error
    if not model.HasField("graph"):
        raise Error(f"{path}: not an ONNX model: it has no graph")
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def _free_dimensions(model: onnx.ModelProto) -> list[str]:
    names = (name for value in model.graph.input for _, name in dimension_names(value))
    return list(dict.fromkeys(names))


def _operators_in(node: onnx.NodeProto) -> Iterator[str]:
    yield node.op_type
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _operators_in(inner)


def _shapes_in(step: Step, model: str) -> list[Shape]:
    try:
        products = products_of(step.call)
    except MISFITS as error:
        raise Error(f"{model}: {step.call.misfit()}") from error
    shapes = products.shapes if products else []
    for shape in shapes:
        if max(shape) > LARGEST_SIZE:
            raise Error(
                f"{model}: {step.call}: {shape} has a size above the limit of {LARGEST_SIZE}"
            )
    return shapes
