"""A script around the program, version 0.1. Never edit it: add a file for the new version."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
TREES = HERE / "plain_0_1.mlgo"
RECORDED = HERE / "recorded_0_1.csv"
ON_THE_CPU = ("--device", "cpu", "--mlgo-file", TREES)
CONFIG = "Native:{m0: 1, n0: 2, k0: 1, }"


def mlgo(*words, status=0, **environment):
    result = subprocess.run(
        [os.environ.get("MLGO_PROGRAM", "mlgo"), *map(str, words)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == status, result.stderr
    return result.stdout


def report(*words, **environment):
    return json.loads(mlgo(*words, "--json", **environment))


def test_files_and_queries(tmp_path):
    assert report("check", TREES)["indexes"][0] == (
        "Index(HeuristicType=GEMM_Type,IP=cpu,DataType=F32)"
    )
    plain = tmp_path / "plain.mlgo"
    mlgo("format", TREES, "-o", plain)
    query = ("query", "--mlgo-file", plain, "--ip", "cpu", "--dtype", "f32", 16, 8, 9, 1)
    assert CONFIG in mlgo(*query).splitlines()
    assert (report(*query)["gemm_type"], report(*query)["config"]) == ("Native", CONFIG)


def test_exit_statuses(tmp_path):
    mlgo("check", tmp_path / "missing.mlgo", status=1)
    mlgo("check", "--no-such-option", status=2)


def test_running_adds_to_stored_shapes(tmp_path):
    assert "cpu" in [device["type"] for device in report("devices")]
    seen = Path(shutil.copy(RECORDED, tmp_path))
    ran = report("run", 2, 2, 3, "--verify", *ON_THE_CPU, MLGO_RECORD=str(seen))
    assert (ran["config"], ran["launch"], ran["elements_verified"]) == (CONFIG, "kernel=block", 4)
    _, small, large = seen.read_text().splitlines()
    assert int(small.removeprefix("2,2,3,1,")) > 5
    assert large == "128,768,64,12,3"


def test_timing_stored_shapes():
    words = ("bench", "--shapes", RECORDED, "--max-gflop", 0.001, "--rhs", "changing")
    [row] = report(*words, *ON_THE_CPU)["rows"]
    assert (row["m"], row["n"], row["k"], row["b"], row["config"]) == (2, 2, 3, 1, CONFIG)
    assert row["us"]["mlgo"] > 0


def test_every_verb_keeps_its_options():
    on_a_device = "--device --mlgo-file --dtype --json"
    shapes = "--shapes --spread --min-gflop --max-gflop --rhs"
    training = (
        "-o --output --only --max-kernels --max-leaves --folds --seed --jobs --no-pins --json"
    )
    for verb, options in {
        "devices": on_a_device,
        "check": "--json",
        "format": "--acl -o --output",
        "query": "--mlgo-file --ip --dtype --rhs --explain --batch --json",
        "run": f"{on_a_device} --verify --config --launch --rhs --transpose-b",
        "bench": f"{on_a_device} {shapes} --against --config --launch --transpose-b",
        "precompile": f"{on_a_device} --transpose-a --transpose-b --column-major --requantize",
        "selftest": f"{on_a_device} --jobs",
        "tune": f"{on_a_device} {shapes} -o --output --mode --budget --shard --jobs --no-compare "
        "--for-defaults --clblast-json",
        "learn": f"{on_a_device} {training} --shapes --mode --budget --rhs --measurements",
        "train": f"{training} --ip",
        "defaults": f"{training} --ip",
        "evaluate": "--mlgo-file --ip --only --json",
        "report": "--mlgo-file --ip --only -o --output --baseline",
        "shapes": "--dim -o --output --json",
        "rebuild": "--check",
    }.items():
        described = re.findall(r"-[-\w]+", mlgo(verb, "--help"))
        assert [option for option in options.split() if option not in described] == [], verb
    assert mlgo("--version").startswith("mlgo ")
