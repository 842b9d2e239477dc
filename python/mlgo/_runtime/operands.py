"""Checks the classes, types and shapes of the caller's arrays."""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from mlgo._runtime import dlpack, dtypes, pyopencl_arrays
from mlgo._runtime.arrays import DeviceArray
from mlgo._runtime.dtypes import DType
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.geometry import Sizes, remembered

KnownArray = NDArray[Any] | DeviceArray | pyopencl_arrays.OpenCLArray
Array = KnownArray | dlpack.HostArray


class Shapes(NamedTuple):
    """A product's sizes, by the rules of `numpy.matmul`."""

    m: int
    n: int
    k: int
    batch: Sizes
    result: Sizes
    # The axes that make a matrix of a vector, for `Geometry.with_axes`.
    a_lacks: Sizes
    b_lacks: Sizes


def known(array: Any, name: str) -> KnownArray:
    """The array itself, or a NumPy view of another library's."""
    if isinstance(array, np.ndarray | DeviceArray) or pyopencl_arrays.is_array(array):
        return cast(KnownArray, array)
    if hasattr(array, "__dlpack__"):
        return dlpack.view(array, name)
    raise ArgumentTypeError(
        f"{name} is a {type(array).__name__}: pass a NumPy array, an mlgo.DeviceArray, a PyOpenCL "
        "array, or an array on the host that speaks DLPack"
    )


def checked(value: Array, name: str, shape: Sizes, dtype: DType) -> KnownArray:
    array = known(value, name)
    if array.dtype != dtype:
        raise ArgumentTypeError(
            f"{name} is {array.dtype}, and must be {dtype} in this product"
            + (dtypes.exact_cast(name, array.dtype, dtype) if name != "out" else "")
        )
    if array.shape != shape:
        raise ArgumentValueError(f"{name} has shape {array.shape}, and must have {shape}")
    return array


def checked_indices(value: Any, b: Sizes) -> KnownArray:
    """int32 places in the stack `b`. Only those on the host can be held to its size."""
    if len(b) != 3 or b[0] == 0:
        raise ArgumentValueError(f"b has shape {b}, and indices pick from a stack: (count, k, n)")
    is_plain = isinstance(value, list | tuple) or np.isscalar(value)
    indices = np.array(value) if is_plain else known(value, "indices")
    if not isinstance(indices, np.ndarray):
        return checked(indices, "indices", indices.shape, dtypes.INT32)
    if indices.size and indices.dtype.kind not in "iu":
        raise ArgumentTypeError(f"indices must hold integers, not {indices.dtype}")
    for wrong in np.argwhere((indices < 0) | (indices >= b[0]))[:1].tolist():
        raise ArgumentValueError(
            f"indices{wrong or ''} is {indices[tuple(wrong)]}, and must lie from 0 to {b[0] - 1}"
        )
    return indices.astype(np.int32)


@remembered
def product_shapes(a: Sizes, b: Sizes, indices: Sizes | None) -> Shapes:
    given = f"a has shape {a} and b has {b}"
    if not a or not b:
        raise ArgumentValueError(f"{given}: each needs at least one axis")
    rows, columns = a[-2:-1], b[-1:] if len(b) > 1 else ()
    k = b[-2:][0]
    if a[-1] != k:
        raise ArgumentValueError(
            f"{given}: a's {a[-1]} columns must match b's {k} rows"
            + (". Is b stored transposed?" if a[-1] == b[-1] else "")
        )
    try:
        batch = np.broadcast_shapes(a[:-2], b[:-2] if indices is None else indices)
    except ValueError:
        if indices is not None:
            given = f"a has shape {a} and indices has {indices}"
        raise ArgumentValueError(f"{given}: their batch sizes must be equal, or 1") from None
    (m,), (n,) = rows or (1,), columns or (1,)
    lacks = () if rows else (-2,), () if columns else (-1,)
    return Shapes(m, n, k, batch, (*batch, *rows, *columns), *lacks)
