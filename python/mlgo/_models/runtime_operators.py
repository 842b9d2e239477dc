"""The outputs of ONNX Runtime's own operators, which its optimiser and quantiser leave in a model.

ONNX's inference does not know them, and without a rule every later size would be lost.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mlgo._models.calls import Call, Size, channels_first
from mlgo._models.products import products_of
from mlgo._optional import needs

with needs("onnx", "reading a model"):
    from onnx import TensorProto

#: A few of the operators stand in ONNX's own domain, which has no name.
_DOMAINS = ("", "com.microsoft", "com.microsoft.nchwc", "com.ms.internal.nhwc")

_SAME_SIZE = """
    BiasAdd BiasDropout BiasGelu BiasSoftmax DequantizeLinear FastGelu Gelu GroupNorm Inverse
    LayerNormalization MemcpyFromHost MemcpyToHost MoE QLinearLeakyRelu QLinearSigmoid
    QLinearSoftmax QMoE QuantizeLinear QuickGelu RotaryEmbedding SimplifiedLayerNormalization Trilu
""".split()  # noqa: SIM905

#: The input whose element type the outputs have, where it is not the first.
_TYPED_AS = {
    "DequantizeLinear": 1,
    "EmbedLayerNormalization": 2,
    "GatherBlockQuantized": 2,
    "MatMulIntegerToFloat": 2,
    "QAttention": 2,
    "QEmbedLayerNormalization": 8,
    "QLinearConcat": 1,
    "QLinearWhere": 1,
}

Outputs = dict[int, Size]


def _broadcast(*positions: int) -> Callable[[Call], Outputs]:
    return lambda call: {0: np.broadcast_shapes(*(call[i] for i in positions))}


def _pool(op_type: str, call: Call) -> Outputs:
    return {0: call.sliding_output(op_type, call[0])}


def _concat(call: Call) -> Outputs:
    return {0: call.output_as("Concat", *(call[i] for i in range(2, len(call.node.input), 3)))}


def _embed(call: Call) -> Outputs:
    return dict.fromkeys((0, 2), (*call[0], call[2][1]))


def _gather_blocks(call: Call) -> Outputs:
    table = list(call[0])
    if call.element_type(0) == TensorProto.UINT8:  # Each byte packs several values.
        table[-1] *= 8 // call.attribute("bits", 4)
    axis = call.attribute("gather_axis", 0) % len(table)
    return {0: (*table[:axis], *call[1], *table[axis + 1 :])}


def _group_query_attention(call: Call) -> Outputs:
    batch, rows, width = call[0]
    if not call.has(1):  # The first input holds the keys and the values too.
        heads = call.attribute("num_heads")
        width = width * heads // (heads + 2 * call.attribute("kv_num_heads"))
    return {0: (batch, rows, width)}


def _reorder_input(call: Call) -> Outputs:
    return {0: channels_first(call[0]) if call.has_channels_last() else call[0]}


def _reorder_output(call: Call) -> Outputs:
    (batch, _, *pixels), channels = call[0], call.attribute("channels")
    is_last = call.has_channels_last()
    return {0: (batch, *pixels, channels) if is_last else (batch, channels, *pixels)}


def _upsample(call: Call) -> Outputs:
    return {0: tuple(n * by for n, by in zip(call[0], call.attribute("scales"), strict=True))}


_RULES: dict[str, Callable[[Call], Outputs]] = {
    **dict.fromkeys(_SAME_SIZE, _broadcast(0)),
    **dict.fromkeys(("QLinearAdd", "QLinearMul"), _broadcast(0, 3)),
    "QLinearWhere": _broadcast(0, 1, 4),
    "QLinearConcat": _concat,
    "QLinearReduceMean": lambda call: {0: call.output_as("ReduceMean", call[0])},
    **dict.fromkeys(("MaxPool", "NhwcMaxPool"), partial(_pool, "MaxPool")),
    **dict.fromkeys(("AveragePool", "QLinearAveragePool"), partial(_pool, "AveragePool")),
    **dict.fromkeys(
        ("GlobalAveragePool", "GlobalMaxPool", "QLinearGlobalAveragePool"),
        partial(_pool, "GlobalMaxPool"),
    ),
    **dict.fromkeys(
        ("SkipLayerNormalization", "SkipSimplifiedLayerNormalization"),
        lambda call: {0: call[0], 3: call[0]},
    ),
    "SkipGroupNorm": lambda call: {0: call[0], 1: call[0]},
    "BiasSplitGelu": lambda call: {0: (*call[0][:-1], call[0][-1] // 2)},
    **dict.fromkeys(("EmbedLayerNormalization", "QEmbedLayerNormalization"), _embed),
    "GatherBlockQuantized": _gather_blocks,
    "GroupQueryAttention": _group_query_attention,
    "ReorderInput": _reorder_input,
    "ReorderOutput": _reorder_output,
    "Upsample": _upsample,
}


def output_sizes(call: Call) -> Outputs | None:
    """By position, for the outputs that lead to later products. None if there is no rule."""
    if call.node.domain not in _DOMAINS:
        return None
    if products := products_of(call):
        return {0: products.output}
    rule = _RULES.get(call.node.op_type)
    return rule(call) if rule else None


def output_type(call: Call) -> int:
    """Later nodes are inferred only if their inputs have the right element types."""
    match call.node.op_type:
        case "QGemm":
            return call.element_type(8) if call.has(8) else TensorProto.FLOAT
        case "QuantizeLinear":
            return call.element_type(2) if call.has(2) else TensorProto.UINT8
        case "MatMulInteger16":
            return TensorProto.INT32
        case "GemmFloat8":
            return int(call.attribute("dtype", TensorProto.FLOAT))
    return call.element_type(_TYPED_AS.get(call.node.op_type, 0))
