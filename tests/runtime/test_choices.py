import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from products import assert_same, native_file, whole

import mlgo


def test_the_users_file_answers_first(rt, tmp_path):
    path = native_file(tmp_path, rt.device.ip, "[2,4,1]")
    explanation = mlgo.Runtime(mlgo_file=path).explain(m=128, n=768, k=64)
    assert explanation.choice.config == "Native:{m0: 2, n0: 4, k0: 1, }"
    assert "native.mlgo" in explanation.origin
    assert "M=128,N=768,K=64" in str(explanation)


def test_a_failed_load_keeps_the_trees(rt, tmp_path):
    own = mlgo.Runtime()
    own.load(mlgo.Heuristics.load(native_file(tmp_path, rt.device.ip, "[2,4,1]")))
    with pytest.raises(mlgo.ParseError, match="Ln: 9"):
        own.load(native_file(tmp_path, rt.device.ip, "[2,four,1]"))
    assert own.explain(1, 1, 1).choice.config == "Native:{m0: 2, n0: 4, k0: 1, }"


def test_threads_share_a_runtime_while_it_reloads(rt, tmp_path):
    path = native_file(tmp_path, rt.device.ip, "[2,4,1]")
    own = mlgo.Runtime(mlgo_file=path)
    pairs = [(whole(m, 7), whole(7, 9)) for m in range(1, 9)] * 8
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda pair: own.gemm(*pair), pairs)
        for (a, b), result in zip(pairs, results, strict=True):
            own.load(path)
            assert_same(result, a @ b)


def test_precompile_fills_the_cache(rt, tmp_path):
    path = native_file(tmp_path, rt.device.ip, "[2,4,1]")
    assert mlgo.Runtime(mlgo_file=path, cache_dir=tmp_path / "cache").precompile() >= 1
    assert any(entry.is_file() for entry in (tmp_path / "cache").rglob("*"))


def test_after_precompiling_from_a_record_its_program_builds_nothing(rt, tmp_path):
    path = native_file(tmp_path, rt.device.ip, "[2,4,1]")
    (tmp_path / "s.csv").write_text("m,n,k,rhs\n3,5,7,changing\n")
    own = mlgo.Runtime(mlgo_file=path, cache_dir=tmp_path / "cache")
    assert own.precompile(shapes=tmp_path / "s.csv") == 1
    built = set((tmp_path / "cache").rglob("*.*"))
    assert built
    own.gemm(np.ones((3, 7), np.float32), np.ones((7, 5), np.float32))
    assert set((tmp_path / "cache").rglob("*.*")) == built
    with pytest.raises(ValueError, match="omit them"):
        own.precompile(shapes=tmp_path / "s.csv", requantize=True)


def test_a_device_is_found_by_its_index():
    assert mlgo.Runtime(device=0).device.name == mlgo.devices()[0].name


def test_multiplying_loads_none_of_trainings_dependencies():
    script = (
        "import sys, numpy, mlgo; one = numpy.ones((1, 1), 'f4'); mlgo.Runtime().gemm(one, one);"
        "print({'sklearn', 'matplotlib', 'rich', 'onnx', 'pyopencl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
