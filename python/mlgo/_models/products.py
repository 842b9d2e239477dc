"""The matrix products inside each operator, of ONNX and of ONNX Runtime."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mlgo._models.calls import Call, Size, channels_first
from mlgo._models.rows import Shape


class Products(NamedTuple):
    shapes: list[Shape]  #: Each is (m, n, k, b). Empty if they depend on an input's values.
    output: Size


def _multiply(lhs: Size, rhs: Size) -> Products:
    *lhs_batch, m, k = (1, *lhs) if len(lhs) == 1 else lhs
    *rhs_batch, rhs_k, n = (*rhs, 1) if len(rhs) == 1 else rhs
    if k != rhs_k:
        raise ValueError("the inner sizes differ")
    batches = np.broadcast_shapes(tuple(lhs_batch), tuple(rhs_batch))
    batch = math.prod(batches)
    # The runtime folds a batch that shares its RHS into M before it asks the trees.
    shape = (m * batch, n, k, 1) if math.prod(rhs_batch) == 1 else (m, n, k, batch)
    return Products([shape], (*batches, *lhs[-2:-1], *rhs[1:][-1:]))


def _transposed(call: Call, size: Size, side: str) -> Size:
    if call.attribute(f"transBatch{side}") and len(size) > 2:
        size = (*size[1:-1], size[0], size[-1])
    return (*size[:-2], *size[-2:][::-1]) if call.attribute(f"trans{side}") else size


def _matmul(call: Call, rhs: int = 1) -> Products:
    return _multiply(_transposed(call, call[0], "A"), _transposed(call, call[rhs], "B"))


def _packed_matmul(call: Call) -> Products:
    """The weights are blocks of bytes, so attributes give their size."""
    weights = int(call.attribute("K")), int(call.attribute("N"))
    return _multiply(call[0], weights if call.attribute("transB", 1) else weights[::-1])


def _convolution(call: Call, rhs: int = 1) -> Products:
    image, weights, groups = call[0], call[rhs], call.attribute("group", 1)
    if call.node.op_type == "NhwcConv":
        weights = channels_first(weights)
    if call.node.domain.endswith(".nchwc"):
        # Channels are padded to the CPU's vector width, which only the weights show.
        image = (image[0], weights[1] * groups, *image[2:])
    output = call.sliding_output("Conv", image, weights)
    # As im2col: a row for each output pixel, and a product for each group.
    pixels = math.prod(output) // weights[0]
    return Products([(pixels, weights[0] // groups, math.prod(weights[1:]), groups)], output)


def _attend(call: Call, queries: Size, keys: int, value_width: int) -> Products:
    """For each head, the queries by the keys, and those scores by the values."""
    batch, rows, width = queries
    heads = call.attribute("num_heads")
    shapes = [
        (rows, keys, width // heads, batch * heads),
        (rows, value_width // heads, keys, batch * heads),
    ]
    return Products(shapes, (batch, rows, value_width))


def _attention(call: Call, past: int = 4) -> Products:
    """One product makes the queries, keys and values."""
    (batch, rows, _), weights = call[0], call[1]
    width, _, value_width = call.attribute("qkv_hidden_sizes") or [weights[1] // 3] * 3
    if call.attribute("past_present_share_buffer"):
        return Products([], (batch, rows, value_width))
    keys = rows + (call[past][3] if call.has(past) else 0)
    shapes, output = _attend(call, (batch, rows, width), keys, value_width)
    return Products(_multiply(call[0], weights).shapes + shapes, output)


def _multi_head_attention(call: Call) -> Products:
    batch, rows, *rest = call[0]
    if not call.has(1):  # The first input is (batch, rows, heads, 3, head size).
        width = rest[0] * rest[-1]
        keys, value_width = rows, width
    elif not call.has(2):  # The second holds the keys and the values.
        keys, width, value_width = call[1][1], rest[0], rest[0]
    else:  # Values are (batch, keys, width), or (batch, heads, keys, head size).
        values = call[2]
        keys, width, value_width = values[-2], rest[0], math.prod(values[1:-2]) * values[-1]
    if call.has(8):  # The cache is a buffer, and this input says how much of it is filled.
        return Products([], (batch, rows, value_width))
    keys += call[6][2] if call.has(6) else 0
    return _attend(call, (batch, rows, width), keys, value_width)


_RULES: dict[str, Callable[[Call], Products]] = {
    **dict.fromkeys(("Gemm", "MatMul", "MatMulInteger"), _matmul),
    **dict.fromkeys(("Conv", "ConvInteger"), _convolution),
    "QLinearMatMul": partial(_matmul, rhs=3),
    "QLinearConv": partial(_convolution, rhs=3),
    # The rest are ONNX Runtime's own.
    **dict.fromkeys(("FusedGemm", "GemmFastGelu", "GemmFloat8"), _matmul),
    **dict.fromkeys(("FusedMatMul", "FusedMatMulActivation", "TransposeMatMul"), _matmul),
    **dict.fromkeys(("DynamicQuantizeMatMul", "MatMulInteger16", "MatMulIntegerToFloat"), _matmul),
    **dict.fromkeys(("MatMulBnb4", "MatMulNBits"), _packed_matmul),
    **dict.fromkeys(("FusedConv", "NhwcConv", "NhwcFusedConv"), _convolution),
    "QGemm": partial(_matmul, rhs=3),
    "Attention": _attention,
    "QAttention": partial(_attention, past=8),
    "MultiHeadAttention": _multi_head_attention,
}


def products_of(call: Call) -> Products | None:
    """None for an operator that has no rule here."""
    # ONNX's own Attention shares only its name with ONNX Runtime's.
    if call.node.op_type == "Attention" and call.node.domain != "com.microsoft":
        return None
    rule = _RULES.get(call.node.op_type)
    return rule(call) if rule else None
