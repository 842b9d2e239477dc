"""Checks what follows the product: the two factors and the activation."""

import math
from numbers import Real
from typing import Literal, get_args

from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError

# In the order of the C++ enumeration.
Activation = Literal["none", "relu", "clamp", "gelu", "silu"]
Bounds = tuple[float, float]

_ACTIVATIONS = get_args(Activation)


def _activation_number(name: Activation | None) -> int:
    if name is not None and name not in _ACTIVATIONS:
        raise ArgumentValueError(f"activation is {name!r}: expected {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS.index(name or "none")


def _real(value: object, name: str) -> float:
    if not isinstance(value, Real):
        raise ArgumentTypeError(f"{name} must be a real number, not {value!r}")
    return float(value)


def _bounds(activation: Activation | None, clamp: Bounds | None) -> Bounds:
    if activation != "clamp" and clamp is None:
        return -math.inf, math.inf
    if activation != "clamp" or not isinstance(clamp, tuple | list) or len(clamp) != 2:
        raise ArgumentValueError('activation="clamp" and clamp=(low, high) go together')
    low, high = (_real(bound, "each bound of clamp") for bound in clamp)
    if not low <= high:
        raise ArgumentValueError(f"clamp is {clamp}, and needs low <= high")
    return low, high


def checked(
    alpha: float, beta: float, activation: Activation | None, clamp: Bounds | None
) -> tuple[float, float, int, Bounds]:
    number = _activation_number(activation)
    return _real(alpha, "alpha"), _real(beta, "beta"), number, _bounds(activation, clamp)
