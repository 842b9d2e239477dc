"""A user of what version 0.2 added to the Python package. Never edit it."""

import inspect
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import mlgo

TREES = Path(__file__).resolve().parent / "types_0_2.mlgo"
A, B = np.array([[1, 2, 3], [4, 5, 6]]), np.array([[1, 0], [0, 1], [2, -3]])


@pytest.fixture(scope="module")
def rt():
    return mlgo.Runtime(device="cpu", mlgo_file=TREES)


def test_floats_of_different_types(rt):
    vector, b = A[0].astype(np.float32), B.astype(ml_dtypes.bfloat16)
    fused = rt.gemm(vector, b, activation="gelu_tanh", gated=vector[1:], residual=vector[:2])
    assert fused.tolist() == pytest.approx([15, 2])


def test_signed_bytes(rt):
    halve = mlgo.Requantize.from_scale(0.5, zero=0, rounding="onnx")
    a, b = A.astype(np.uint8), (B + np.array([3, -4])).astype(np.int8)
    result = rt.gemm(a, b, b_zero=[3, -4], requantize=halve, out_dtype=np.int8)
    assert result.tolist() == [[4, -4], [8, -6]]


def test_a_stack_of_blocks(rt):
    data = np.zeros((2, 1, 34), np.uint8)
    data[:, 0, :3] = [[0x00, 0x3C, 3], [0x00, 0x3C, 5]]  # A scale of 1, and the first weight.
    weights = rt.pack_blocks(data, "q8_0")
    assert (weights.format, weights.shape) == ("q8_0", (2, 32, 1))
    result = rt.gemm(np.full(32, 2, np.float32), weights, indices=[1, 0], precision="full")
    assert result.tolist() == [[10], [6]]
    assert rt.unpack_blocks(weights).tolist() == data.tolist()


def test_stored_trees_of_the_new_types(rt):
    for dtype in "f32_bf16", "qasymm8_qasymm8_signed", "f32_q8_0":
        assert TREES.name in rt.explain(m=1, n=2, k=32, dtype=dtype, rhs="constant").origin


def test_every_parameter_keeps_its_name_and_order():
    for function, names in {
        mlgo.Runtime.gemm: "b_zero requantize out_dtype precision gated residual indices",
        mlgo.Runtime.pack_blocks: "data format k scales zero_points out",
        mlgo.Runtime.unpack_blocks: "weights",
        mlgo.Runtime.precompile: "dtype requantize out_dtype precision",
        mlgo.Requantize: "multiplier shift zero rounding",
        mlgo.Requantize.from_scale: "scale zero rounding",
    }.items():
        kept = [name for name in inspect.signature(function).parameters if name in names.split()]
        assert kept == names.split()
