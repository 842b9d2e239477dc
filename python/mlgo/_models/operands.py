"""The types, transposes and constancy of the operands of an ONNX operator's products."""

from collections.abc import Collection

from mlgo._core import TYPE_PAIRS
from mlgo._models.calls import Call
from mlgo._models.rows import Traits
from mlgo._optional import needs

with needs("onnx", "reading a model"):
    from onnx import TensorProto

_ELEMENTS: dict[int, str] = {
    TensorProto.FLOAT: "f32",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.UINT8: "qasymm8",
    TensorProto.INT8: "qasymm8_signed",
}

#: For the operators that requantise: the input that is the result's zero point, in its type.
_RESULT_ZERO_AT = {"QLinearMatMul": 7, "QLinearConv": 7, "QGemm": 8}


def traits_of(call: Call, position: int, constants: Collection[str]) -> Traits:
    """For the operator's product at `position`, in the order of `products_of`."""
    operator = call.node.op_type
    if operator.endswith("Attention"):
        among_heads = position if operator == "MultiHeadAttention" else position - 1
        if among_heads >= 0:  # The queries by the transposed keys, then the scores by the values.
            element = _element(call, 2 if operator == "QAttention" else 0)
            return Traits(_dtype(element, element), "changing", "NN" if among_heads else "NT")
    if operator == "MatMulNBits":
        return _in_groups(call)

    rhs = 3 if operator in _RESULT_ZERO_AT else 1
    a = "qasymm8" if operator == "DynamicQuantizeMatMul" else _element(call, 0)
    dtype = "" if operator == "MatMulBnb4" else _dtype(a, _element(call, rhs))
    # A convolution's weights have a row for each output channel.
    transposed = call.attribute("transA"), call.attribute("transB") or "Conv" in operator
    zero = _RESULT_ZERO_AT.get(operator)
    result = _element(call, zero) if zero and call.has(zero) else ""
    return Traits(
        dtype,
        "constant" if call.node.input[rhs] in constants else "changing",
        "".join("T" if each else "N" for each in transposed),
        f"c={result}" if result and dtype else "",
    )


def _in_groups(call: Call) -> Traits:
    dtype = _dtype(_element(call, 0), f"nbits{call.attribute('bits', 4)}")
    if not dtype:
        return Traits("", "constant")
    options = f"group={call.attribute('block_size', 32)} scales={_element(call, 0)}"
    return Traits(dtype, "constant", "NN", options + (" zero_points" if call.has(3) else ""))


def _element(call: Call, position: int) -> str:
    return _ELEMENTS.get(call.element_type(position), "") if call.has(position) else ""


def _dtype(a: str, b: str) -> str:
    if (a, b) not in TYPE_PAIRS:
        return ""
    return a if a == b else f"{a}_{b}"
