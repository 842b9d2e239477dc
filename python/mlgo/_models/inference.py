"""Works out the sizes of a graph's tensors, once its inputs have sizes.

Exporters compute a Reshape's target from other tensors' shapes, which ONNX's own inference follows
only in part. So this infers a node at a time, and runs the nodes whose tensors are tiny.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from mlgo._optional import needs

with needs("onnx", "reading a model"):
    import onnx
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, numpy_helper
    from onnx.reference import ReferenceEvaluator

_MOST_ELEMENTS_TO_RUN = 256


def dimension_names(value: onnx.ValueInfoProto) -> Iterator[tuple[int, str]]:
    """The axes that have no size, and their names. One with no name is called `TENSOR:AXIS`."""
    for axis, dim in enumerate(value.type.tensor_type.shape.dim):
        if not dim.HasField("dim_value") or dim.dim_value < 0:
            yield axis, dim.dim_param or f"{value.name}:{axis}"


class Sizes:
    def __init__(self, model: ModelProto, dims: Mapping[str, int]) -> None:
        self._model = model
        self._dims = dims
        self._opsets = {_domain(each.domain): each.version for each in model.opset_import}
        self._types: dict[str, TypeProto] = {}
        self._values: dict[str, TensorProto] = {}

    def of(self, name: str) -> tuple[int, ...] | None:
        tensor = self._types.get(name, TypeProto()).tensor_type
        dims = tensor.shape.dim
        known = all(dim.HasField("dim_value") and dim.dim_value >= 0 for dim in dims)
        return tuple(dim.dim_value for dim in dims) if tensor.HasField("shape") and known else None

    def walk(self, graph: GraphProto) -> Iterator[NodeProto]:
        """Yields each node that runs, after its outputs have been sized as far as they can be."""
        for value in (*graph.value_info, *graph.output, *graph.input):
            self._types[value.name] = declared = TypeProto()
            declared.CopyFrom(value.type)
            for axis, name in dimension_names(value):
                if name in self._dims:
                    declared.tensor_type.shape.dim[axis].dim_value = self._dims[name]
        for tensor in graph.initializer:
            self._remember(tensor.name, tensor)

        for node in graph.node:
            if node.op_type == "If" and node.input[0] in self._values:
                yield from self._walk_taken_branch(node)
                continue
            # Whatever ONNX cannot follow keeps its declared size, and matters only to a GEMM.
            with suppress(Exception):
                self._infer(node)
            with suppress(Exception):
                self._run_if_tiny(node)
            yield node

    def _walk_taken_branch(self, node: NodeProto) -> Iterator[NodeProto]:
        holds = numpy_helper.to_array(self._values[node.input[0]]).all()
        taken = "then_branch" if holds else "else_branch"
        branch = next(each.g for each in node.attribute if each.name == taken)
        yield from self.walk(branch)
        for outer, inner in zip(node.output, branch.output, strict=True):
            self._types[outer] = self._types[inner.name]
            if inner.name in self._values:
                self._values[outer] = self._values[inner.name]

    def _remember(self, name: str, tensor: TensorProto) -> None:
        self._types[name] = onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        is_here = tensor.data_location != TensorProto.EXTERNAL
        if is_here and math.prod(tensor.dims) <= _MOST_ELEMENTS_TO_RUN:
            self._values[name] = tensor

    def _infer(self, node: NodeProto) -> None:
        domain = _domain(node.domain)
        inputs = [name for name in node.input if name]
        inferred = onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(node.op_type, self._opsets[domain], domain),
            node,
            {name: self._types[name] for name in inputs},
            {name: self._values[name] for name in inputs if name in self._values},
            opset_imports=list(self._model.opset_import),
            ir_version=self._model.ir_version,
        )
        for name, kind in inferred.items():
            declared = self._types.get(name)
            declared_is_whole = self.of(name) is not None
            self._types[name] = kind
            if declared is not None and declared_is_whole and self.of(name) is None:
                self._types[name] = declared

    def _run_if_tiny(self, node: NodeProto) -> None:
        inputs = [name for name in node.input if name]
        if node.op_type in ("Shape", "Size") and (sizes := self.of(inputs[0])) is not None:
            feeds = {inputs[0]: np.broadcast_to(np.int8(0), sizes)}
        elif all(name in self._values for name in inputs) and all(map(self._is_tiny, node.output)):
            feeds = {name: numpy_helper.to_array(self._values[name]) for name in inputs}
        else:
            return
        graph = onnx.helper.make_graph(
            [node],
            "one node",
            [onnx.helper.make_empty_tensor_value_info(name) for name in feeds],
            [onnx.helper.make_empty_tensor_value_info(name) for name in node.output],
        )
        results = ReferenceEvaluator(graph, opsets=self._opsets).run(None, feeds)
        for name, result in zip(node.output, results, strict=True):
            self._remember(name, numpy_helper.from_array(np.asarray(result)))

    def _is_tiny(self, name: str) -> bool:
        sizes = self.of(name)
        return sizes is not None and math.prod(sizes) <= _MOST_ELEMENTS_TO_RUN


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name
