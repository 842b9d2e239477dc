"""A user of the Python package, version 0.1. Never edit it: add a file for the new version."""

import inspect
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
    assert "<svg" in mlgo.report(trees, MEASUREMENTS)


def test_every_name_stays():
    for kind, members in {
        mlgo.Choice: "config family launch",
        mlgo.Device: "name vendor platform driver is_gpu ip family",
        mlgo.DeviceArray: "T dtype numpy reshape shape transpose",
        mlgo.Explanation: "choice origin passed_over",
        mlgo.Heuristics: "ips is_for_gpu load metadata parse query save text warnings",
        mlgo.PackedRhs: "dtype nbytes shape",
        mlgo.Runtime: "device empty explain finish gemm load pack precompile to_device",
    }.items():
        assert [name for name in members.split() if not hasattr(kind, name)] == [], kind
    assert mlgo.__version__


def test_every_parameter_keeps_its_name_and_order():
    for function, names in {
        mlgo.Runtime: "device mlgo_file queue cache_dir wait_for_builds",
        mlgo.Runtime.gemm: "a b c alpha beta bias activation clamp out a_zero b_zero requantize",
        mlgo.Runtime.explain: "m n k b dtype rhs",
        mlgo.Runtime.precompile: "dtype requantize",
        mlgo.Requantize: "multiplier shift zero",
        mlgo.Requantize.from_scale: "scale zero",
        mlgo.train: "inputs output progress",
        mlgo.defaults: "inputs output progress",
        mlgo.evaluate: "mlgo_file inputs ip only",
        mlgo.report: "mlgo_file inputs output baseline ip only",
        mlgo.learn: "shapes output measurements mlgo_file device dtype mode budget rhs progress",
        mlgo.model_shapes: "model dims",
    }.items():
        kept = [name for name in inspect.signature(function).parameters if name in names.split()]
        assert kept == names.split()
