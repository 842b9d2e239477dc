"""Views another library's host array, such as a PyTorch tensor, as a NumPy array."""

import ctypes
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mlgo._runtime.errors import ArgumentTypeError

# DLPack's numbers: the CPU and pinned host memory, and two kinds of element.
_HOST_DEVICES = (1, 3, 11)
_UNSIGNED, _BFLOAT = 1, 4


class HostArray(Protocol):
    """Any array in the host's memory that speaks DLPack."""

    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> Any: ...


class _Tensor(ctypes.Structure):
    """The start of a DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("owner", ctypes.c_void_p * 2),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _BfloatAsBits:
    """NumPy refuses bfloat16, so this labels it uint16 on its way there."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self.was_bfloat = False

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._array.__dlpack__(**options)
        kind = _capsule_name(capsule)
        address = _capsule_pointer(capsule, kind)
        if kind == b"dltensor":
            tensor = _Tensor.from_address(address)
        else:
            tensor = _VersionedTensor.from_address(address).tensor
        if (tensor.code, tensor.bits) == (_BFLOAT, 16):
            tensor.code = _UNSIGNED
            self.was_bfloat = True
        return capsule


def view(array: Any, name: str) -> NDArray[Any]:
    source = _BfloatAsBits(array)
    try:
        if source.__dlpack_device__()[0] not in _HOST_DEVICES:
            raise BufferError("it is on another library's device, so move it to the CPU first")
        # PyTorch may hold a sign apart from the values, and DLPack drops it.
        if hasattr(array, "is_neg") and array.is_neg():
            raise BufferError("it is negated lazily, so call its resolve_neg() first")
        viewed = np.from_dlpack(source)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentTypeError(f"{name} cannot be read through DLPack: {error}") from error
    if not source.was_bfloat:
        return viewed
    import ml_dtypes

    bfloats: NDArray[Any] = viewed.view(ml_dtypes.bfloat16)
    return bfloats
