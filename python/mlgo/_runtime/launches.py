"""Describes arrays that are on the device to the library, in as few launches as it can."""

from typing import NamedTuple

from mlgo import _core
from mlgo._runtime import batches
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.errors import ArgumentValueError
from mlgo._runtime.geometry import Geometry, Layout, remembered
from mlgo._runtime.packed import PackedRhs


class _Problem(NamedTuple):
    sizes: "_core.ProblemSizes"
    layouts: list["_core.Layout"]
    stack: tuple[int, int]
    batches: batches.Batches


def _layout(geometry: Geometry, name: str) -> Layout:
    layout = geometry.layout()
    if layout is None:
        raise ArgumentValueError(
            f"{name}, of shape {geometry.shape}, has the strides {geometry.strides} on the "
            "device: its rows or its columns must be contiguous"
        )
    return layout


@remembered
def _problem(a: Geometry, b: Geometry, c: Geometry, indices: Geometry | None) -> _Problem:
    batch, (m, n) = c.shape[:-2], c.shape[-2:]
    b_strides = b.strides if indices is None else (0,) * len(batch)
    strides = (a.strides, b_strides, c.strides, *([indices.strides] if indices else []))
    inner, outer, _ = arranged = batches.arrange(batch, strides, indices is not None)
    layouts = [
        (*_layout(geometry, name), inner.strides[i], outer.strides[i])
        for i, (name, geometry) in enumerate({"a": a, "b": b, "the result": c}.items())
    ]
    stack = 0, 0
    if indices is not None:
        layouts[1] = (*layouts[1][:2], b.strides[0], 0)
        stack = b.shape[0], outer.strides[-1]
    return _Problem((m, n, a.shape[-1], inner.size, outer.size), layouts, stack, arranged)


def _require_apart(arrays: dict[str, DeviceArray]) -> None:
    """The library sees one launch at a time, so not that one writes what a later one reads."""
    out = arrays["out"]
    for name, array in arrays.items():
        may_be_out = name in ("out", "gated", "residual")
        is_out = may_be_out and array._geometry.offset == out._geometry.offset
        if not is_out and out._overlaps(array):
            raise ArgumentValueError(f"out overlaps {name}: write to another array")


def gemm(
    stream: _core.Stream,
    types: "_core.ProblemTypes",
    arrays: dict[str, DeviceArray],
    weights: PackedRhs | None,
    epilogue: "_core.Epilogue",
    integers: "_core.Integers",
) -> None:
    """`arrays` has the operands by name. Those with a batch are repeated over the whole of it."""
    c = arrays["out"]._geometry
    indices = arrays["indices"]._geometry if "indices" in arrays else None
    if weights is None:
        b = arrays["b"]._geometry
    else:
        b = Geometry.dense(weights.shape)
        b = b if indices else b.broadcast(c.shape[:-2])
    sizes, layouts, stack, arranged = _problem(arrays["a"]._geometry, b, c, indices)
    if weights and any(level.strides[1] for level in arranged.rest):
        raise ArgumentValueError(
            f"b was packed with shape {weights.shape}, which cannot be spread over the batch "
            f"{c.shape[:-2]} with these strides: pack the whole batch, and pass dense arrays"
        )

    places = {name: (array._memory, array._geometry.offset) for name, array in arrays.items()}
    packed = weights._on_device(stream).weights if weights else None
    if not arranged.rest:
        stream.gemm(sizes, types, layouts, stack, places, packed, epilogue, integers)
        return
    _require_apart(arrays)
    for a_start, b_start, c_start, *index_start in arranged.starts():
        starts = dict.fromkeys(("out", "gated", "residual"), c_start)
        starts |= {"a": a_start, "b": b_start, "indices": sum(index_start)}
        moved = {name: (memory, at + starts.get(name, 0)) for name, (memory, at) in places.items()}
        stream.gemm(sizes, types, layouts, stack, moved, packed, epilogue, integers)


def can_pack(b: Geometry) -> bool:
    """Whether one launch can read every matrix, with none repeated."""
    inner, outer, rest = batches.arrange(b.shape[:-2], (b.strides,))
    return not b.size or (not rest and all(size < 2 or step for size, (step,) in (inner, outer)))


def pack(stream: _core.Stream, pair: tuple[str, str], b: DeviceArray) -> _core.Weights:
    geometry = b._geometry
    if not can_pack(geometry):
        raise ArgumentValueError(
            f"b, of shape {b.shape}, has the strides {geometry.strides} on the device: to be "
            "packed, its matrices must be evenly spaced"
        )
    inner, outer, _ = batches.arrange(b.shape[:-2], (geometry.strides,))
    k, n = b.shape[-2:]
    layout = (*_layout(geometry, "b"), inner.strides[0], outer.strides[0])
    return stream.pack(
        (1, n, k, inner.size, outer.size), *pair, layout, (b._memory, geometry.offset)
    )
