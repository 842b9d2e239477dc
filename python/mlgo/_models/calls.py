"""A node of a graph, together with the sizes of its inputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mlgo._optional import needs

with needs("onnx", "reading a model"):
    import onnx

Size = tuple[int, ...]

#: What a rule raises, or runs into, when a node's inputs and attributes do not fit together.
MISFITS = (LookupError, TypeError, ValueError, ZeroDivisionError)


class UnsizedError(Exception):
    """A rule needs the size of an input that has none."""

    def __init__(self, name: str) -> None:
        self.name = name


@dataclass(frozen=True)
class Call:
    node: onnx.NodeProto
    types: Mapping[str, onnx.TypeProto]  #: Of each input that is given.

    def __str__(self) -> str:
        return f"{self.node.op_type} '{self.node.name or ', '.join(self.node.output)}'"

    def __getitem__(self, position: int) -> Size:
        name = self.node.input[position]
        if (size := size_of(self.types[name])) is None:
            raise UnsizedError(name)
        return size

    def element_type(self, position: int) -> int:
        return int(self.types[self.node.input[position]].tensor_type.elem_type)

    def has(self, position: int) -> bool:
        """Whether an optional input is given."""
        return any(self.node.input[position : position + 1])

    def attribute(self, name: str, default: Any = None) -> Any:
        found = (each for each in self.node.attribute if each.name == name)
        return next(map(onnx.helper.get_attribute_value, found), default)

    def misfit(self) -> str:
        operands = " and ".join(str(size_of(self.types[name])) for name in self.node.input if name)
        return f"{self}: inputs of {operands} do not fit together"

    def output_as(self, op_type: str, *inputs: Size) -> Size:
        """The size that a standard operator would give, with those attributes that it shares."""
        # After opset 17 a reduction's axes are an input, and from 19 an average has dilations.
        schema = onnx.defs.get_schema(op_type, 17 if op_type.startswith("Reduce") else 19)
        types = {
            f"input{i}": onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, size)
            for i, size in enumerate(inputs)
        }
        node = onnx.helper.make_node(op_type, list(types), ["output"])
        node.attribute.extend(a for a in self.node.attribute if a.name in schema.attributes)
        try:
            output = onnx.shape_inference.infer_node_outputs(schema, node, types)["output"]
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            raise ValueError(str(error)) from error
        if (size := size_of(output)) is None:
            raise ValueError("the output has no size")
        return size

    def sliding_output(self, op_type: str, image: Size, *weights: Size) -> Size:
        """As `output_as`, for a convolution or a pooling in either order of axes."""
        if not self.has_channels_last():
            return self.output_as(op_type, image, *weights)
        batch, channels, *pixels = self.output_as(op_type, channels_first(image), *weights)
        return batch, *pixels, channels

    def has_channels_last(self) -> bool:
        named = self.node.op_type.startswith("Nhwc") or self.node.domain.endswith(".nhwc")
        return named or bool(self.attribute("channels_last"))


def channels_first(size: Size) -> Size:
    return size[0], size[-1], *size[1:-1]


def size_of(kind: onnx.TypeProto) -> Size | None:
    dims = kind.tensor_type.shape.dim
    known = all(dim.HasField("dim_value") and dim.dim_value >= 0 for dim in dims)
    has_rank = kind.tensor_type.HasField("shape")
    return tuple(dim.dim_value for dim in dims) if has_rank and known else None
