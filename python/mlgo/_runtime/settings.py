"""Checks a product's settings: the two factors, the activation and the precision."""

import math
from numbers import Real
from typing import Literal, get_args

from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError

# In the order of the C++ enumerations.
Activation = Literal["none", "relu", "clamp", "gelu", "silu", "gelu_tanh"]
Precision = Literal["default", "full", "reduced", "half", "emulated"]
Bounds = tuple[float, float]

_ACTIVATIONS = get_args(Activation)
_PRECISIONS = get_args(Precision)


def number_of(value: object, name: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ArgumentValueError(f"{name} is {value!r}: expected {', '.join(choices)}")
    return choices.index(value)


def precision_number(precision: Precision) -> int:
    return number_of(precision, "precision", _PRECISIONS)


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
    number = number_of("none" if activation is None else activation, "activation", _ACTIVATIONS)
    return _real(alpha, "alpha"), _real(beta, "beta"), number, _bounds(activation, clamp)
