"""Host arrays of other libraries."""

import ctypes

import ml_dtypes
import numpy as np
import pytest
from products import assert_same, whole


class Foreign:
    """Speaks DLPack and nothing else."""

    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class ForeignBfloat(Foreign):
    """NumPy does not export bfloat16, so this exports the bits and corrects their type code."""

    def __dlpack__(self, stream=None):
        capsule = self.array.view(np.uint16).__dlpack__()
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        # The code follows a pointer and three int32 values.
        code = pointer_of(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p) + 12
        ctypes.c_uint8.from_address(code).value = 4
        return capsule


def test_any_operand_may_be_foreign(rt):
    a, b, c, bias, out = whole(5, 7), whole(9, 7).T, whole(5, 9), whole(9), Foreign(whole(5, 9))
    assert_same(rt.gemm(Foreign(a), rt.pack(Foreign(b))), a @ b)
    assert rt.gemm(Foreign(a), Foreign(b), Foreign(c), beta=1, bias=Foreign(bias), out=out) is out
    assert_same(out.array, a @ b + c + bias)


def test_bfloat16_comes_through(quick_rt):
    a, b = whole(5, 7), whole(7, 9)
    assert_same(quick_rt.gemm(a, ForeignBfloat(b.astype(ml_dtypes.bfloat16))), a @ b)


def test_an_array_on_another_librarys_device_is_refused(rt):
    with pytest.raises(TypeError, match=r"b cannot be read through DLPack.*move it to the CPU"):
        rt.gemm(whole(5, 7), Foreign(whole(7, 9), device=2))


def test_a_sign_that_dlpack_would_drop_is_refused(rt):
    negated = Foreign(whole(7, 9))
    negated.is_neg = lambda: True
    with pytest.raises(TypeError, match="resolve_neg"):
        rt.gemm(whole(5, 7), negated)
