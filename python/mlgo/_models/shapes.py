"""`mlgo.model_shapes`."""

import logging
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from mlgo._core import LARGEST_SIZE
from mlgo._errors import Error
from mlgo._models.inference import Sizes, dimension_names
from mlgo._optional import needs

with needs("onnx", "reading a model"):
    import onnx
    import onnx.inliner
    from google.protobuf.message import DecodeError

Shape = tuple[int, int, int, int]

_log = logging.getLogger("mlgo")
#: For each operator, the input that is its right-hand side.
_MATMULS = {"MatMul": 1, "MatMulInteger": 1, "QLinearMatMul": 3}
_CONVOLUTIONS = {"Conv": 1, "ConvInteger": 1, "QLinearConv": 3}
_RHS_OF = {"Gemm": 1, **_MATMULS, **_CONVOLUTIONS}
#: An operator whose name holds one of these has a matrix product inside.
_PRODUCT_WORDS = ("Attention", "Conv", "Einsum", "Gemm", "GRU", "LSTM", "MatMul", "RNN")


def model_shapes(
    model: str | os.PathLike[str], dims: Mapping[str, int | Sequence[int]] | None = None
) -> dict[Shape, int]:
    """Counts the (m, n, k, b) of an ONNX model's MatMul, Gemm and Conv nodes.

    `dims` sizes the symbolic dimensions. Lists give the shapes for every combination.
    """
    proto = _load(model)
    free = _free_dimensions(proto)
    choices = {name: np.ravel(sizes).tolist() for name, sizes in (dims or {}).items()}
    for name, sizes in choices.items():
        if name not in free:
            raise Error(f"{model} has no dimension '{name}'. It has: {', '.join(free) or 'none'}")
        if not sizes or not all(isinstance(n, int) and 0 <= n <= LARGEST_SIZE for n in sizes):
            raise Error(f"'{name}' must be a whole number from 0 to {LARGEST_SIZE}, not {sizes}")
    unset = [name for name in free if name not in choices]

    shapes: Counter[Shape] = Counter()
    left_out: dict[str, None] = {}
    for values in product(*choices.values()):
        sizes = Sizes(proto, dict(zip(choices, values, strict=True)))
        for node in sizes.walk(proto.graph):
            place = f"{node.op_type} '{node.name or ', '.join(node.output)}'"
            if node.op_type not in _RHS_OF:
                if any(word in op for op in _operators_in(node) for word in _PRODUCT_WORDS):
                    left_out[f"{place}: its products are not read"] = None
            elif (shape := _checked_shape(node, sizes, f"{model}: {place}")) is not None:
                shapes[shape] += 1
            elif unset:
                advice = " ".join(f"--dim {name}=VALUE" for name in unset)
                raise Error(f"{model}: the sizes of {place} are not known. Give {advice}")
            else:
                left_out[f"{place}: its sizes are not known until it runs"] = None

    for reason in left_out:
        _log.warning("%s: left out %s", model, reason)
    found = {shape: count for shape, count in shapes.items() if all(shape)}
    if not found:
        raise Error(f"{model}: there is no MatMul, Gemm or Conv with known sizes")
    return found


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


def _checked_shape(node: onnx.NodeProto, sizes: Sizes, place: str) -> Shape | None:
    try:
        shape = _shape_of(node, sizes)
    except (IndexError, ValueError, ZeroDivisionError) as error:
        operands = " and ".join(str(sizes.of(name)) for name in node.input)
        raise Error(f"{place}: inputs of {operands} do not fit together") from error
    if shape and max(shape) > LARGEST_SIZE:
        raise Error(f"{place}: {shape} has a size above the limit of {LARGEST_SIZE}")
    return shape


def _shape_of(node: onnx.NodeProto, sizes: Sizes) -> Shape | None:
    lhs, rhs = sizes.of(node.input[0]), sizes.of(node.input[_RHS_OF[node.op_type]])
    if lhs is None or rhs is None:
        return None
    attributes = {each.name: each.i for each in node.attribute}
    if node.op_type in _CONVOLUTIONS:
        if (output := sizes.of(node.output[0])) is None:
            raise ValueError("the kernel does not suit the input")
        # As im2col: a row for each output pixel, and a product for each group.
        groups = attributes.get("group", 1)
        return output[0] * math.prod(output[2:]), rhs[0] // groups, math.prod(rhs[1:]), groups

    lhs = lhs[::-1] if attributes.get("transA") else lhs
    rhs = rhs[::-1] if attributes.get("transB") else rhs
    *lhs_batch, m, k = (1, *lhs) if len(lhs) == 1 else lhs
    *rhs_batch, rhs_k, n = (*rhs, 1) if len(rhs) == 1 else rhs
    if k != rhs_k:
        raise ValueError("the inner sizes differ")
    batch = math.prod(np.broadcast_shapes(tuple(lhs_batch), tuple(rhs_batch)))
    # The runtime folds a batch that shares its RHS into M before it asks the trees.
    return (m * batch, n, k, 1) if math.prod(rhs_batch) == 1 else (m, n, k, batch)
