"""Checks block-quantised weights as files hold them, and gives them back in the same form."""

import math
from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlgo import _core
from mlgo._runtime import dtypes, operands
from mlgo._runtime.dtypes import DType
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import Sizes, as_sizes
from mlgo._runtime.operands import Array
from mlgo._runtime.packed import Stored


class Blocks(NamedTuple):
    description: _core.BlockWeights
    shape: Sizes  # As a product's b.
    stored: Stored
    data: NDArray[np.uint8]


def _format_name(format: str | Enum) -> str:
    name = str(format.name if isinstance(format, Enum) else format).lower()
    if name not in _core.GGUF_FORMATS and name not in _core.GROUP_FORMATS:
        sizes = ", ".join(
            f"{each} ({k} in {size})" for each, (k, size) in _core.GGUF_FORMATS.items()
        )
        raise ArgumentValueError(
            f"the format {format!r} is unknown. GGUF's, each with the weights in so many bytes of "
            f"a block, are {sizes}. MatMulNBits's are {' and '.join(_core.GROUP_FORMATS)}"
        )
    return name


def _on_host(value: Array, name: str, allowed: Sequence[DType]) -> NDArray[Any]:
    array = operands.known(value, name)
    if not isinstance(array, np.ndarray):
        raise ArgumentTypeError(f"{name} is on the device, and blocks are packed from the host")
    if array.dtype not in allowed:
        names = " or ".join(map(str, allowed))
        raise ArgumentTypeError(f"{name} is {array.dtype}, and must be {names}, as in the file")
    return array


def _gguf_k(shape: Sizes, name: str, k: int | None) -> int:
    weights, size = _core.GGUF_FORMATS[name]
    blocks = f"a block of {name} holds {weights} weights in {size} bytes"
    if len(shape) < 2:
        raise ArgumentValueError(f"data has shape {shape}, and must have (n, bytes): {blocks}")
    if k is not None and k % weights:
        raise ArgumentValueError(f"k is {k}, and must be a multiple of {weights}: {blocks}")
    if k is not None and k // weights * size != shape[-1]:
        raise ArgumentValueError(
            f"a row has {shape[-1]} bytes, and must have {k // weights * size} for k = {k}: "
            + blocks
        )
    count, left_over = divmod(shape[-1], size)
    if left_over:
        nearest = " or ".join(str(each * size) for each in (count, count + 1) if each)
        raise ArgumentValueError(
            f"a row has {shape[-1]} bytes, and must have a multiple of {size}, such as {nearest}: "
            + blocks
        )
    return count * weights


def _check_per_row(array: NDArray[Any], name: str, rows: Sizes, count: int) -> None:
    """ONNX has these flat, or with a row for each of the weights' rows."""
    shapes = (*rows, count), (*rows[:-1], rows[-1] * count), (*rows, count, 1)
    if array.shape not in shapes:
        raise ArgumentValueError(
            f"{name} has shape {array.shape}, and must have {shapes[0]} or {shapes[1]}"
        )


def _groups(
    data: NDArray[Any], name: str, k: int | None, scales: Array | None, zero_points: Array | None
) -> tuple[int, int, list[NDArray[Any]]]:
    """Returns k, the group size, and the arrays."""
    bits = _core.GROUP_FORMATS[name]
    if data.ndim < 3 or data.shape[-1] == 0 or scales is None:
        raise ArgumentValueError(
            f"{name} needs scales, and data of shape (n, groups, bytes in a group); "
            + ("there are no scales" if scales is None else f"data has {data.shape}")
        )
    rows, groups, group_size = data.shape[:-2], data.shape[-2], data.shape[-1] * 8 // bits
    most = groups * group_size
    if k is not None and not max(most - group_size, -1) < k <= most:
        raise ArgumentValueError(
            f"k is {k}, and {groups} groups of {group_size} weights hold from "
            f"{max(most - group_size + 1, 0)} to {most}"
        )
    parts = [data, _on_host(scales, "scales", [dtypes.FLOAT32, np.dtype(np.float16)])]
    _check_per_row(parts[1], "scales", rows, groups)
    if zero_points is not None:
        parts.append(_on_host(zero_points, "zero_points", [dtypes.UINT8]))
        _check_per_row(parts[2], "zero_points", rows, math.ceil(groups * bits / 8))
    return most if k is None else k, group_size, parts


def checked(
    data: Array, format: str | Enum, k: int | None, scales: Array | None, zero_points: Array | None
) -> Blocks:
    name = _format_name(format)
    codes = _on_host(data, "data", [dtypes.UINT8])
    if k is not None:
        (k,) = as_sizes([k])
    if name in _core.GROUP_FORMATS:
        rows = codes.shape[:-2]
        k, group_size, parts = _groups(codes, name, k, scales, zero_points)
        flat = np.concatenate([np.ravel(part).view(np.uint8) for part in parts])
    elif scales is None and zero_points is None:
        rows = codes.shape[:-1]
        k, group_size, parts = _gguf_k(codes.shape, name, k), 0, [codes]
        flat = np.ravel(codes)
    else:
        raise ArgumentValueError(
            f"blocks of {name} hold their own scales and zero points: omit them"
        )
    batch, n = rows[:-1], rows[-1]
    scale_type = dtypes.element(parts[1].dtype) if len(parts) > 1 else None
    return Blocks(
        _core.BlockWeights(name, n, k, math.prod(batch), group_size, scale_type, len(parts) > 2),
        (*batch, k, n),
        Stored(name, tuple((part.shape, part.dtype) for part in parts)),
        flat,
    )


def unpack(stream: _core.Stream, weights: _core.Weights, stored: Stored) -> list[NDArray[Any]]:
    sizes = [math.prod(shape) * dtype.itemsize for shape, dtype in stored.parts]
    flat = np.empty(sum(sizes), np.uint8)
    stream.unpack_blocks(weights, flat)
    pieces = np.split(flat, np.cumsum(sizes)[:-1])
    return [
        piece.view(dtype).reshape(shape)
        for piece, (shape, dtype) in zip(pieces, stored.parts, strict=True)
    ]
