"""Works out the sizes of a graph's tensors, once its inputs have sizes.

Exporters compute a Reshape's target from other tensors' shapes, which ONNX's own inference follows
only in part. So this infers a node at a time, and runs the nodes whose tensors are tiny.

The sizes that a file declares for its inner tensors go stale when its inputs are edited. They stand
in only where nothing can be inferred, and only if all that can be checked are right.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlgo._models import runtime_operators
from mlgo._models.calls import MISFITS, Call, Size, UnsizedError, size_of
from mlgo._optional import needs

with needs("onnx", "reading a model"):
    import onnx
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, numpy_helper
    from onnx.external_data_helper import load_external_data_for_tensor
    from onnx.reference import ReferenceEvaluator

#: The cause of a missing size that the user can mend.
UNSET_DIMENSION = "a dimension of an input is not set"

_MOST_ELEMENTS_TO_RUN = 256


def dimension_names(value: onnx.ValueInfoProto) -> Iterator[tuple[int, str]]:
    """The axes that have no size, and their names. One with no name is called `TENSOR:AXIS`."""
    for axis, dim in enumerate(value.type.tensor_type.shape.dim):
        if not dim.HasField("dim_value") or dim.dim_value < 0:
            yield axis, dim.dim_param or f"{value.name}:{axis}"


class Step(NamedTuple):
    call: Call
    causes: dict[str, str]  #: Why each input that has no size has none.
    assumed_after: str | None  #: An earlier operator whose declared sizes were taken on trust.
    constants: frozenset[str]  #: The inputs that follow from the file's own tensors alone.


def steps_of(model: ModelProto, folder: Path, dims: Mapping[str, int]) -> list[Step]:
    """Each node that runs, with its inputs sized as far as they can be."""
    sizes = _Sizes(model, folder, dims)
    steps = list(sizes.walk(model.graph))
    if sizes.stale and any(step.assumed_after for step in steps):
        return list(_Sizes(model, folder, dims, sizes.stale).walk(model.graph))
    return steps


class _MisfitError(Exception):
    """The model cannot run with inputs of these sizes."""


class _Sizes:
    def __init__(
        self, model: ModelProto, folder: Path, dims: Mapping[str, int], stale: str | None = None
    ) -> None:
        self.stale = stale  #: The first tensor whose declared size is wrong.
        self._model = model
        self._folder = folder
        self._dims = dims
        self._opsets = {_domain(each.domain): each.version for each in model.opset_import}
        self._declared: dict[str, onnx.ValueInfoProto] = {}
        self._types: dict[str, TypeProto] = {}
        self._values: dict[str, TensorProto] = {}
        self._causes: dict[str, str] = {}  # Why a size, or a tiny tensor's value, is missing.
        self._assumed: dict[str, str] = {}
        self._constants: dict[str, None] = {}

    def of(self, name: str) -> Size | None:
        return size_of(self._types.get(name, TypeProto()))

    def walk(self, graph: GraphProto) -> Iterator[Step]:
        self._declared.update((value.name, value) for value in (*graph.value_info, *graph.output))
        for value in graph.input:
            self._types[value.name] = self._with_dims(value)
            if any(name not in self._dims for _, name in dimension_names(value)):
                self._causes[value.name] = UNSET_DIMENSION
            elif self.of(value.name) is None:
                self._causes[value.name] = f"the input '{value.name}' has no shape"
        for tensor in graph.initializer:
            self._remember(tensor.name, tensor)
            self._constants[tensor.name] = None
        for sparse in graph.sparse_initializer:
            self._set_size(sparse.values.name, sparse.values.data_type, tuple(sparse.dims))
            self._constants[sparse.values.name] = None

        for node in graph.node:
            if node.op_type == "If" and node.input[0] in self._values:
                yield from self._walk_taken_branch(node)
                continue
            inputs = [name for name in node.input if name]
            step = Step(
                Call(node, {name: self._types.get(name, TypeProto()) for name in inputs}),
                {
                    name: self._causes.get(name, f"no earlier node gives '{name}'")
                    for name in inputs
                    if self.of(name) is None
                },
                next(filter(None, map(self._assumed.get, inputs)), None),
                frozenset(name for name in inputs if name in self._constants),
            )
            self._follow(step)
            if node.op_type == "Constant" or (inputs and step.constants.issuperset(inputs)):
                self._constants.update(dict.fromkeys(node.output))
            yield step

    def _walk_taken_branch(self, node: NodeProto) -> Iterator[Step]:
        holds = numpy_helper.to_array(self._values[node.input[0]]).all()
        taken = "then_branch" if holds else "else_branch"
        branch = next(each.g for each in node.attribute if each.name == taken)
        yield from self.walk(branch)
        for outer, inner in zip(node.output, branch.output, strict=True):
            for known in self._all_known():
                if inner.name in known:
                    known[outer] = known[inner.name]

    def _all_known(self) -> tuple[dict[str, Any], ...]:
        return self._types, self._values, self._causes, self._assumed, self._constants

    def _with_dims(self, value: onnx.ValueInfoProto) -> TypeProto:
        kind = TypeProto()
        kind.CopyFrom(value.type)
        for axis, name in dimension_names(value):
            if name in self._dims:
                kind.tensor_type.shape.dim[axis].dim_value = self._dims[name]
        return kind

    def _set_size(self, name: str, element_type: int, size: Size) -> None:
        self._types[name] = onnx.helper.make_tensor_type_proto(element_type, size)

    def _remember(self, name: str, tensor: TensorProto) -> None:
        self._set_size(name, tensor.data_type, tuple(tensor.dims))
        if not self._is_tiny(name):
            return
        if tensor.data_location == TensorProto.EXTERNAL:
            try:
                load_external_data_for_tensor(tensor, str(self._folder))
            except (OSError, ValueError, onnx.checker.ValidationError) as error:
                self._causes[name] = f"the external data of '{name}' cannot be read: {error}"
                return
            tensor.data_location = TensorProto.DEFAULT
        self._values[name] = tensor

    def _follow(self, step: Step) -> None:
        """Sizes a node's outputs, or notes why not."""
        call, node = step.call, step.call.node
        outputs = [name for name in node.output if name]
        for name in outputs:  # Branches may use the same names.
            for known in self._all_known():
                known.pop(name, None)
        if node.op_type == "Constant" and (value := call.attribute("value")) is not None:
            self._remember(node.output[0], value)
            return

        inherited = next(filter(None, map(self._causes.get, (*step.causes, *node.input))), None)
        cause = inherited or f"the size of what {call} gives is not known until it runs"
        is_sound = True
        try:
            if not self._infer(call) and not step.causes:
                cause = f"mlgo has no rule for the sizes of {call}"
        except UnsizedError as error:
            cause = step.causes[error.name]
        except _MisfitError as error:
            cause, is_sound = str(error), False
        except Exception as error:  # ONNX raises several kinds, and some have no Python class.
            cause = inherited or f"ONNX cannot infer the sizes of {call}: {error}"
        with suppress(Exception):  # A node that cannot be run matters only if a size needs it.
            self._run_if_tiny(node)

        # ONNX infers these from what their bodies declare.
        has_body = any(each.HasField("g") for each in node.attribute)
        for name in outputs:
            if step.assumed_after:
                self._assumed[name] = step.assumed_after
            if has_body and self.stale:
                self._types.pop(name, None)
            elif has_body:
                self._assumed[name] = node.op_type
            if self.of(name) is not None:
                self._check_declared(name)
                if inherited and self._is_tiny(name) and name not in self._values:
                    self._causes[name] = inherited
            elif is_sound:
                self._take_declared(name, call, cause, is_first=not step.causes)
            else:
                self._causes[name] = cause

    def _check_declared(self, name: str) -> None:
        declared = self._declared.get(name, onnx.ValueInfoProto())
        if self.stale or not declared.type.tensor_type.HasField("shape"):
            return
        dims, size = declared.type.tensor_type.shape.dim, self.of(name) or ()
        if len(dims) != len(size) or any(
            dim.dim_value > 0 and dim.dim_value != n for dim, n in zip(dims, size, strict=True)
        ):
            self.stale = name

    def _take_declared(self, name: str, call: Call, cause: str, is_first: bool) -> None:
        declared = self._with_dims(self._declared.get(name, onnx.ValueInfoProto()))
        if size_of(declared) is None:
            self._causes[name] = cause
        elif self.stale:
            note = f", and the file's own sizes are stale, as at '{self.stale}'"
            self._causes[name] = cause + note if is_first else cause
        else:
            self._types[name] = declared
            self._assumed.setdefault(name, call.node.op_type)

    def _infer(self, call: Call) -> bool:
        """Returns whether the operator is known."""
        node, domain = call.node, _domain(call.node.domain)
        try:
            schema = onnx.defs.get_schema(node.op_type, self._opsets.get(domain, 0), domain)
        except onnx.defs.SchemaError:
            try:
                sizes = runtime_operators.output_sizes(call)
            except MISFITS as error:
                raise _MisfitError(call.misfit()) from error
            for position, name in enumerate(node.output):
                if name and sizes and position in sizes:
                    self._set_size(name, runtime_operators.output_type(call), sizes[position])
            return sizes is not None

        inferred = onnx.shape_inference.infer_node_outputs(
            schema,
            node,
            dict(call.types),
            {name: self._values[name] for name in call.types if name in self._values},
            opset_imports=list(self._model.opset_import),
            ir_version=self._model.ir_version,
        )
        # ONNX takes a target on trust, though it may have been fixed for inputs of another size.
        if node.op_type == "Reshape" and (before := self.of(node.input[0])) is not None:
            after = size_of(inferred.get(node.output[0], TypeProto()))
            if after is not None and math.prod(before) != math.prod(after):
                raise _MisfitError(f"{call} cannot make {after} of {before}")
        self._types.update(inferred)
        return True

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
