"""Which NumPy types go together in a product, and what the runtime calls them."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlgo import _core
from mlgo._runtime.errors import ArgumentTypeError, ArgumentValueError

DType = np.dtype[Any]

FLOAT32, INT32, UINT8, INT8 = map(np.dtype, ("float32", "int32", "uint8", "int8"))

# By name, so that only the users of bfloat16 load ml_dtypes.
_NUMPY_NAMES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "qasymm8": "uint8",
    "qasymm8_signed": "int8",
    "int32": "int32",
}
_ELEMENTS = {numpy_name: name for name, numpy_name in _NUMPY_NAMES.items()}
_PAIRS = frozenset(_core.TYPE_PAIRS)


@cache
def element(dtype: DType) -> str:
    """The runtime's name for a type, or "" if it has none."""
    return _ELEMENTS.get(dtype.name, "") if dtype.isnative else ""


def of_element(name: str) -> DType:
    if name == "bf16":
        import_module("ml_dtypes")  # Which teaches NumPy the name.
    return np.dtype(_NUMPY_NAMES[name])


def parse(dtype: DTypeLike, name: str) -> DType:
    try:
        return np.dtype(dtype)
    except TypeError:
        raise ArgumentTypeError(f"{name} must be a NumPy data type, not {dtype!r}") from None


def is_number(dtype: DType) -> bool:
    return dtype.kind in "fiu" or bool(element(dtype))


def is_byte(dtype: DType) -> bool:
    return dtype in (UINT8, INT8)


def exact_cast(name: str, dtype: DType, wanted: DType) -> str:
    """Advice to convert, if every number stays as it is and stays a float or an integer."""
    is_alike = is_number(dtype) and (dtype.kind in "iu") == (wanted.kind in "iu")
    if is_alike and wanted.kind in "fiu" and np.can_cast(dtype, wanted, "safe"):
        return f". {name}.astype(numpy.{wanted}) keeps every value"
    return ""


def _supported_pairs() -> str:
    partners: dict[str, dict[str, None]] = {}
    for a, b in _core.TYPE_PAIRS:
        partners.setdefault(_NUMPY_NAMES[a], {})[_NUMPY_NAMES.get(b, "packed blocks")] = None
    return "; ".join(f"{a} × {' or '.join(names)}" for a, names in partners.items())


def _advice(a: DType, b: DType, b_name: str) -> str:
    """A conversion of one operand that changes no number and gives a supported pair."""
    for wanted in a.newbyteorder("="), FLOAT32:
        if (element(wanted), b_name) in _PAIRS and (advice := exact_cast("a", a, wanted)):
            return advice
    native = b.newbyteorder("=")
    return exact_cast("b", b, native) if (element(a), element(native)) in _PAIRS else ""


def pair(a: DType, b: DType, block_format: str | None) -> tuple[str, str]:
    names = element(a), block_format or element(b)
    if names not in _PAIRS:
        raise ArgumentTypeError(
            f"a is {a} and b is {block_format or b}, which mlgo does not multiply. The supported "
            f"pairs are {_supported_pairs()}{_advice(a, b, names[1])}"
        )
    return names


def weights(b: DType) -> str:
    name = element(b)
    if (name, name) not in _PAIRS:
        raise ArgumentTypeError(
            f"b is {b}, which mlgo does not multiply. The supported pairs are "
            f"{_supported_pairs()}{exact_cast('b', b, b.newbyteorder('='))}"
        )
    return name


@cache
def result(a: DType, requantizes: bool, wanted: DType | None, name: str) -> DType:
    """The type of a product's result. `name` is the argument that asks for `wanted`."""
    if requantizes and not is_byte(a):
        raise ArgumentValueError(f"requantize is for uint8 and int8, and a is {a}: omit it")
    allowed = [a, UINT8, INT8] if requantizes else [INT32] if is_byte(a) else [a, FLOAT32]
    if wanted is None:
        return allowed[0]
    if wanted not in allowed:
        names = " or ".join(dict.fromkeys(map(str, allowed)))
        which = "" if not is_byte(a) else " with" if requantizes else " without"
        raise ArgumentTypeError(
            f"{name} is {wanted}, and must be {names} where a is {a}"
            + (which and f",{which} requantize")
        )
    return wanted
