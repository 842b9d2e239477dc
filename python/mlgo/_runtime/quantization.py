"""Zero points, and the way from a uint8 product's int32 sums back to bytes."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError
from mlgo._runtime.operands import Array


@dataclass(frozen=True, eq=False)
class Requantize:
    """Makes a byte of each sum: zero + sum · multiplier / 2^(31 + shift), saturated.

    `multiplier` and `shift` are both integers, or both int32 arrays with a value for each column.
    """

    multiplier: int | Array
    shift: int | Array
    zero: int = 0

    @staticmethod
    def from_scale(scale: ArrayLike, zero: int = 0) -> "Requantize":
        """`scale` is a_scale · b_scale / c_scale: one number, or one for each column."""
        scales = np.asarray(scale, np.float64)
        if not np.all((scales >= 2.0**-32) & (scales <= 2.0**29)):
            raise ArgumentValueError(f"a scale lies from 2^-32 to 2^29, and this is {scales}")
        fractions, exponents = np.frexp(scales)
        multipliers = np.minimum(np.rint(2.0**31 * fractions), 2**31 - 1).astype(np.int32)
        if scales.ndim == 0:
            return Requantize(int(multipliers), -int(exponents), zero)
        return Requantize(multipliers, -exponents.astype(np.int32), zero)


def _int32(value: object, name: str) -> int:
    if not isinstance(value, Integral):
        raise ArgumentTypeError(f"{name} must be an integer, not {value!r}")
    if not -(2**31) <= int(value) < 2**31:
        raise ArgumentValueError(f"{name} is {value}, which does not fit in 32 bits")
    return int(value)


def _zero_point(value: object, name: str) -> int:
    zero = _int32(value, name)
    if not 0 <= zero <= 255:
        raise ArgumentValueError(f"{name} is {zero}, and a zero point lies from 0 to 255")
    return zero


def checked(
    a: Array, a_zero: int, b_zero: int, requantize: Requantize | None
) -> tuple[tuple[int, int, tuple[int, int, int] | None], dict[str, Array]]:
    """The numbers that the runtime takes, and the arrays that have a value for each column."""
    zeros = _zero_point(a_zero, "a_zero"), _zero_point(b_zero, "b_zero")
    if a.dtype != np.uint8 and (any(zeros) or requantize is not None):
        raise ArgumentValueError(
            f"zero points and requantize are for uint8, and a is {a.dtype}: omit them"
        )
    if requantize is None:
        return (*zeros, None), {}
    if not isinstance(requantize, Requantize):
        raise ArgumentTypeError(f"requantize must be an mlgo.Requantize, not {requantize!r}")
    zero = _zero_point(requantize.zero, "requantize.zero")
    multiplier, shift = requantize.multiplier, requantize.shift
    if isinstance(multiplier, int | Integral) or isinstance(shift, int | Integral):
        scale = _int32(multiplier, "requantize.multiplier"), _int32(shift, "requantize.shift")
        return (*zeros, (zero, *scale)), {}
    return (*zeros, (zero, 0, 0)), {"multiplier": multiplier, "shift": shift}
