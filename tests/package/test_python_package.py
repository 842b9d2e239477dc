"""What the package exports, what importing it costs, and how it shares verbs with the program."""

import dataclasses
import pkgutil
import re
import sys

from common import PROGRAM, run

import mlgo
from mlgo._cli.verbs import VERBS
from mlgo._training.evaluate import Evaluation


def public(names):
    return " ".join(sorted(name for name in names if not name.startswith("_")))


def test_nothing_is_public_by_accident():
    assert public(module.name for module in pkgutil.iter_modules(mlgo.__path__)) == ""
    assert public({*vars(mlgo), *dir(mlgo)}) == (
        "Choice Device DeviceArray Error Explanation Heuristics PackedRhs ParseError Requantize "
        "Runtime defaults devices evaluate learn model_shapes report train"
    )
    for kind, members in {
        mlgo.Choice: "config family launch",
        mlgo.DeviceArray: "T dtype numpy reshape shape transpose",
        mlgo.Heuristics: "ips is_for_gpu load metadata parse query save text warnings",
        mlgo.PackedRhs: "dtype format nbytes save shape",
        mlgo.Runtime: "device empty explain finish gemm load load_packed pack pack_blocks "
        "precompile to_device unpack_blocks",
    }.items():
        assert public(dir(kind)) == members
    fields = [field.name for field in dataclasses.fields(Evaluation)]
    assert public([*dir(Evaluation), *fields]) == "geomean p5 sets shapes unmeasured weighted worst"


def test_heavy_packages_load_only_when_used():
    heavy = "{'sklearn', 'scipy', 'matplotlib', 'jinja2', 'onnx', 'rich'}"
    code = f"import sys, mlgo.__main__; mlgo.evaluate; print({heavy} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"


def test_a_missing_package_says_what_to_install():
    code = (
        "import sys; sys.modules['onnx'] = None\n"
        "from mlgo.__main__ import run; sys.exit(run(['shapes', 'a.onnx']))"
    )
    error = run(sys.executable, "-c", code, status=1).stderr
    assert "pip install onnx" in error
    assert "Traceback" not in error


def test_the_program_hands_over_exactly_the_verbs_that_python_has():
    listed = run(PROGRAM, "--help").stdout.partition("Verbs that need Python:")[2]
    assert re.findall(r"^  (\w+)", listed, re.MULTILINE) == list(VERBS)
    assert "Verbs that need Python:" in run(sys.executable, "-m", "mlgo", "--help").stdout


def test_the_script_refuses_to_stand_in_for_the_program(tmp_path):
    script = tmp_path / "mlgo"
    script.write_text(f"#!{sys.executable}\nfrom mlgo.__main__ import main\nmain()\n")
    script.chmod(0o755)
    for words in ["devices"], ["learn", "-o", tmp_path / "f.mlgo"]:
        error = run(script, *words, status=1, MLGO_PROGRAM=str(script)).stderr
        assert f"{script} leads back to mlgo's Python script" in error
