"""A user of the Python package, version 0.1. Never edit it: add a file for the new version."""

from pathlib import Path

import numpy as np
import pytest

import mlgo

HERE = Path(__file__).resolve().parent
TREES = HERE / "plain_0_1.mlgo"
MEASUREMENTS = HERE.parent / "measurements/version1.jsonl"


def test_runtime():
    a = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
    b = np.array([[1, 0], [0, 1], [1, -1]], np.float32)
    rt = mlgo.Runtime(device="cpu", mlgo_file=TREES)
    assert rt.device.name in [device.name for device in mlgo.devices()]
    c = rt.gemm(a, b)
    assert c.tolist() == [[4, -1], [10, -1]]

    bias = np.array([10, -2], np.float32)
    fused = rt.gemm(a, b, c=c, alpha=2.0, beta=-1.0, bias=bias, activation="relu")
    assert fused.tolist() == [[14, 0], [20, 0]]
    assert rt.gemm(rt.to_device(a), rt.pack(b)).numpy().tolist() == c.tolist()
    assert rt.explain(m=17, n=2, k=3).choice.config == "Native:{m0: 2, n0: 2, k0: 1, }"

    qa, qb = a.astype(np.uint8), (b + 1).astype(np.uint8)
    scale = mlgo.Requantize.from_scale(2.0, zero=128)
    assert rt.gemm(qa, qb, b_zero=1, requantize=scale).tolist() == [[136, 126], [148, 126]]
    with pytest.raises(mlgo.Error):
        rt.gemm(a, a)


def test_heuristics():
    trees = mlgo.Heuristics.parse(mlgo.Heuristics.load(TREES).text())
    assert (trees.ips, trees.is_for_gpu) == (["cpu"], False)
    choice = trees.query(ip="cpu", dtype="f32", m=16, n=8, k=9, b=1, rhs="changing")
    assert (choice.config, choice.launch) == ("Native:{m0: 1, n0: 2, k0: 1, }", "kernel=block")
    with pytest.raises(mlgo.ParseError):
        mlgo.Heuristics.parse("?")


def test_training_from_stored_measurements(tmp_path):
    trees = mlgo.train(MEASUREMENTS, tmp_path / "my.mlgo", max_kernels=8, seed=1).heuristics
    choice = trees.query(ip=trees.ips[0], m=128, n=768, k=64, b=12, rhs="changing")
    assert choice.config == "Native:{m0: 4, n0: 8, k0: 2, }"
    assert mlgo.evaluate(tmp_path / "my.mlgo", MEASUREMENTS).geomean == pytest.approx(1)
