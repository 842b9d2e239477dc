"""Zero points, and the way from an 8-bit product's int32 sums back to bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from mlgo import _core
from mlgo._runtime import dtypes, operands
from mlgo._runtime.dtypes import DType
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.operands import Array, KnownArray
from mlgo._runtime.settings import number_of

# In the order of the C++ enumeration.
Rounding = Literal["gemmlowp", "onnx"]
ZeroPoints = int | Sequence[int] | Array

_ROUNDINGS = get_args(Rounding)
_LARGEST_SHIFT = 31


@dataclass(frozen=True, eq=False)
class Requantize:
    """Makes a byte of each sum: zero + sum · multiplier / 2^(31 + shift), saturated.

    `multiplier` and `shift` are both integers, or both int32 arrays with a value for each column.
    "gemmlowp" rounds after the multiplier and again after the shift; "onnx" rounds once, to even.
    """

    multiplier: int | Array
    shift: int | Array
    zero: int = 0
    rounding: Rounding = "gemmlowp"

    @staticmethod
    def from_scale(
        scale: ArrayLike, zero: int = 0, rounding: Rounding = "gemmlowp"
    ) -> "Requantize":
        """`scale` is a_scale · b_scale / c_scale: one number, or one for each column."""
        scales = np.asarray(scale, np.float64)
        for wrong in np.flatnonzero(~((scales >= 0) & (scales <= 2.0**29)))[:1]:
            which = f"that of column {wrong}" if scales.ndim else "this"
            raise ArgumentValueError(
                f"a scale lies from 0 to 2^29, and {which} is {scales.flat[wrong]}"
            )
        # What the shift cannot take from a tiny scale, the multiplier does.
        shifts = np.minimum(-np.frexp(scales)[1], _LARGEST_SHIFT).astype(np.int32)
        multipliers = np.minimum(np.rint(np.ldexp(scales, 31 + shifts)), 2**31 - 1)
        if scales.ndim == 0:
            return Requantize(int(multipliers), int(shifts), zero, rounding)
        return Requantize(multipliers.astype(np.int32), shifts, zero, rounding)


def _integer(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    # Models keep a lone zero point in an array.
    if hasattr(value, "__dlpack__"):
        array = operands.known(value, name)
        value = array.item() if isinstance(array, np.ndarray) and array.size == 1 else value
    if not isinstance(value, Integral):
        raise ArgumentTypeError(f"{name} must be an integer, not {value!r}")
    return int(value)


def _int32(value: object, name: str) -> int:
    number = _integer(value, name)
    if not -(2**31) <= number < 2**31:
        raise ArgumentValueError(f"{name} is {number}, which does not fit in 32 bits")
    return number


def _zero_point(value: object, name: str, dtype: DType) -> int:
    zero = _integer(value, name)
    low, high = (0, 255) if dtype == dtypes.UINT8 else (-128, 127)
    if not low <= zero <= high:
        raise ArgumentValueError(
            f"{name} is {zero}, and a zero point lies from {low} to {high} for {dtype}"
        )
    return zero


def _b_zero(value: Any, n: int, dtype: DType) -> int | KnownArray:
    """One zero point, or an array of b's type with one for each column."""
    if isinstance(value, list | tuple):
        value = np.array(value)
    if np.isscalar(value) or value is None:
        return _zero_point(value, "b_zero", dtype)
    zeros = operands.known(value, "b_zero")
    if isinstance(zeros, np.ndarray):
        if zeros.size == 1:
            return _zero_point(zeros, "b_zero", dtype)
        if zeros.size and zeros.dtype.kind not in "iu":
            raise ArgumentTypeError(f"b_zero must hold integers, not {zeros.dtype}")
        given, zeros = zeros, zeros.astype(dtype)
        for changed in np.flatnonzero(zeros != given)[:1]:
            _zero_point(given.flat[changed], f"b_zero[{changed}]", dtype)
    return operands.checked(zeros, "b_zero", (n,), dtype)


def checked(
    types: tuple[DType, DType, DType],
    n: int,
    a_zero: int,
    b_zero: ZeroPoints,
    requantize: Requantize | None,
) -> tuple["_core.Integers", dict[str, KnownArray]]:
    """The numbers that the runtime takes, and the arrays that have a value for each column."""
    a, b, c = types
    if not dtypes.is_byte(a):
        if _integer(a_zero, "a_zero") or not isinstance(b_zero, int | Integral) or b_zero:
            raise ArgumentValueError(f"zero points are for uint8 and int8, and a is {a}: omit them")
        return (0, 0, 0, 0, 0, 0), {}

    columns: dict[str, KnownArray] = {}
    a_zero, zeros = _zero_point(a_zero, "a_zero", a), _b_zero(b_zero, n, b)
    if not isinstance(zeros, int):
        columns["b_zero"], zeros = zeros, 0
    if requantize is None:
        return (a_zero, zeros, 0, 0, 0, 0), columns

    if not isinstance(requantize, Requantize):
        raise ArgumentTypeError(f"requantize must be an mlgo.Requantize, not {requantize!r}")
    c_zero = _zero_point(requantize.zero, "requantize.zero", c)
    rounding = number_of(requantize.rounding, "requantize.rounding", _ROUNDINGS)
    multiplier, shift = requantize.multiplier, requantize.shift
    if isinstance(multiplier, int | Integral) or isinstance(shift, int | Integral):
        scale = _int32(multiplier, "requantize.multiplier"), _int32(shift, "requantize.shift")
        return (a_zero, zeros, c_zero, *scale, rounding), columns
    for name, values in ("multiplier", multiplier), ("shift", shift):
        columns[name] = operands.checked(values, name, (n,), dtypes.INT32)
    return (a_zero, zeros, c_zero, 0, 0, rounding), columns
