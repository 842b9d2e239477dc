"""`mlgo.Heuristics`, and what importing the package costs."""

import pickle
import subprocess
import sys

import pytest

import mlgo

TEXT = """<header>
gemm-version, [1,2,1]
ip-type, gpu
</header>
<heuristics-table>
0, g76, 8, f32, best-performance, static, gemm-config-native, [m,n,k,n]
</heuristics-table>
<heuristic, 0>
b, 0, var, m, <=, num, 16.0, 1, 2
l, 1, gemm-config-native, [1,4,8]
l, 2, gemm-config-native, [4,4,4]
</heuristic>
"""


def test_a_query_prints_the_config(tmp_path):
    (tmp_path / "a.mlgo").write_text(TEXT)
    trees = mlgo.Heuristics.load(tmp_path / "a.mlgo")
    few, many = (trees.query(ip="g76", dtype="f32", m=m, n=768, k=768, b=1) for m in (16, 17))
    assert str(few) == "Native:{m0: 1, n0: 4, k0: 8, }"
    assert (many.family, many.launch) == ("Native", "kernel=block")
    assert many == mlgo.Choice("Native:{m0: 4, n0: 4, k0: 4, }") != few
    assert trees.text() == TEXT


def test_a_fault_has_its_position():
    with pytest.raises(mlgo.Error, match=r"a\.mlgo \(Ln: 9, Col: 12\)") as caught:
        mlgo.Heuristics.parse(TEXT.replace("var, m", "var, q"), "a.mlgo")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.file, copy.line, copy.column) == ("a.mlgo", 9, 12)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"ip": "g71"}, "has trees for g76"), ({"m": -1}, "m must be"), ({"dtype": "f64"}, "f16")],
)
def test_a_bad_query_names_the_cause(change, message):
    with pytest.raises(mlgo.Error, match=message):
        mlgo.Heuristics.parse(TEXT).query(**{"ip": "g76", "m": 1, "n": 1, "k": 1, **change})


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_heavy_packages_load_only_when_used():
    heavy = "{'sklearn', 'scipy', 'matplotlib', 'onnx', 'rich'}"
    result = python(f"import sys, mlgo.__main__; mlgo.evaluate; print({heavy} & set(sys.modules))")
    assert result.stdout == "set()\n", result.stderr


def test_a_missing_package_says_what_to_install():
    result = python(
        "import sys; sys.modules['onnx'] = None\n"
        "from mlgo.__main__ import run; sys.exit(run(['shapes', 'a.onnx']))"
    )
    assert result.returncode == 1
    assert "pip install onnx" in result.stderr
    assert "Traceback" not in result.stderr
