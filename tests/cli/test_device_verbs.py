"""The verbs that run on a device, on the CPU. Each kernel costs seconds to build, so few are."""

import ctypes.util
import json
import math
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from common import PROGRAM, run, split_on_m

CONFIG = "Native:{m0: 2, n0: 4, k0: 1, }"
LAUNCH = "kernel=block, lws=4x2"
NEEDS_NVIDIA = "[4,4,8], kernel=tiled, stages=3, async=1"
TREES = split_on_m("100000.", f"[2,4,1], {LAUNCH}", NEEDS_NVIDIA, ip="cpu", ip_type="cpu")
MOCK_CUDA = Path(PROGRAM).parent.parent / "tests" / "cuda"
TUNE = ("tune", "--shapes", "s.csv", "--mode", "rapid", "--rhs", "changing", "-o", "r.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLGO_DEVICE", "cpu")
    monkeypatch.setenv("MLGO_FILE", "my.mlgo")
    Path("my.mlgo").write_text(TREES)
    Path("s.csv").write_text("m,n,k,b\n3,65,17,1\n33,20,70,3\n127,63,65,1\n")


mlgo = partial(run, PROGRAM)


def report(*words):
    return json.loads(mlgo(*words, "--json").stdout)


def rows():
    """The whole lines of the measurements file that are results."""
    path = Path("r.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [row for row in map(json.loads, lines) if "status" in row]


def shape_of(row):
    return row["m"], row["n"], row["k"], row["b"]


def processes(verb):
    """Those whose folder is this test's."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            has_verb = f"\0{verb}\0".encode() in (process / "cmdline").read_bytes()
            if has_verb and (process / "cwd").resolve() == Path.cwd():
                found.append(process.name)
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_devices_names_the_trees_that_each_would_use():
    (cpu,) = (device for device in report("devices") if device["selected"])
    assert (cpu["type"], cpu["family"]) == ("cpu", "cpu")
    assert "my.mlgo" in cpu["heuristics"]


def test_no_platform_says_what_to_install(tmp_path):
    assert "pocl" in mlgo("devices", status=1, OCL_ICD_VENDORS=str(tmp_path)).stderr.lower()


def test_run_verifies_every_element_and_names_its_choice():
    chosen = report("run", 33, 20, 70, 3, "--verify")
    assert (chosen["config"], chosen["launch"]) == (CONFIG, LAUNCH)
    assert chosen["elements_verified"] == 33 * 20 * 3
    assert "my.mlgo" in chosen["origin"]
    assert "forced" in report("run", 5, 6, 7, "--config", CONFIG, "--launch", LAUNCH)["origin"]


@pytest.mark.parametrize(
    ("flags", "verified"), [(["--verify"], "all 660 elements"), ([], "all 64 sampled elements")]
)
def test_a_sound_run_reads_as_one(flags, verified, monkeypatch):
    monkeypatch.delenv("MLGO_FILE")
    printed = run(PROGRAM, "run", 33, 20, 70, *flags).stdout
    assert f"Verified: {verified} match" in printed
    assert "passed over" not in printed


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("run", 1, 2), 2, "M N K [B]"),
        (("run", 1, 2, 3, "--launch", LAUNCH), 2, "--launch needs --config"),
        (("run", 1, 2, 3, "--config", "Native:{m0: 99, n0: 4, k0: 1, }"), 1, "m0"),
        (("run", 2_000_000_000, 2_000_000_000, 1), 1, "the device's limit"),
        (("precompile", "--requantize"), 2, "needs an 8-bit type"),
        (("bench", "--against", "mkl"), 2, "cublaslt-graph, openblas, untransposed or"),
        (("bench", "--shapes", "s.csv", "--min-gflop", 1), 1, "no shape is left"),
        (("bench", "--shapes", "my.mlgo"), 1, "my.mlgo:"),
        ((*TUNE, "--budget", "soon"), 2, "such as 90s"),
        ((*TUNE, "--budget", "0.001s"), 1, "the budget ran out"),
        ((*TUNE, "--shard", "0/2"), 2, "I from 1 to N"),
        (("tune", "--shapes", "s.csv", "-o", "./s.csv"), 1, "s.csv"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(words, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in mlgo(*words, status=status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


needs_openblas = pytest.mark.skipif(
    not ctypes.util.find_library("openblas"), reason="OpenBLAS is not installed"
)


@needs_openblas
def test_bench_reports_the_geomean_of_its_rows():
    bench = report("bench", "--shapes", "s.csv", "--against", "openblas")
    assert [row["class"] for row in bench["rows"]] == ["decode", "batched", "small"]
    assert {(row["config"], row["packed"]["launch"]) for row in bench["rows"]} == {(CONFIG, LAUNCH)}
    ratios = [row["us"]["openblas"] / row["us"]["mlgo"] for row in bench["rows"]]
    assert bench["speedup"]["openblas"] == pytest.approx(math.prod(ratios) ** (1 / 3))
    assert bench["worst"]["openblas"][0]["speedup"] == pytest.approx(min(ratios))


@needs_openblas
def test_bench_checks_openblas_on_a_single_row():
    Path("t.csv").write_text("m,n,k,b,transpose\n1,65,17,2,NN\n1,65,17,2,NT\n")
    bench = report("bench", "--shapes", "t.csv", "--against", "openblas", "--rhs", "changing")
    assert bench["classes"]["openblas"]["decode"]["shapes"] == 2


@pytest.mark.skipif(not MOCK_CUDA.is_dir(), reason="MLGO_PROGRAM is not in a build with tests")
def test_bench_takes_the_fastest_candidate_of_cublaslt_that_runs(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(MOCK_CUDA), prepend=":")
    Path("t.csv").write_text("m,n,k,b,transpose\n17,5,7,3,NN\n17,5,7,3,NT\n17,5,13,1,NN\n")
    peers = ["cublaslt", "cublaslt-graph"]
    bench = report("bench", "--shapes", "t.csv", "--against", ",".join(peers), "--rhs", "changing")
    assert [list(row["us"]) for row in bench["rows"]] == [["mlgo", *peers]] * 2 + [["mlgo"]]
    assert bench["declined"] == [f"{peer} does not accept 17x5x13" for peer in peers]
    assert bench["peers"]["cublaslt-graph"].startswith("13.1.2, in F32")


@needs_openblas
def test_a_rows_own_type_and_use_come_before_the_options():
    Path("t.csv").write_text("m,n,k,dtype,rhs\n33,20,70,f16,changing\n33,20,70,,constant\n")
    forced = ("--config", CONFIG, "--launch", LAUNCH)
    bench = report("bench", "--shapes", "t.csv", "--against", "openblas", *forced)
    assert [(row["dtype"], row["rhs"], list(row["us"])) for row in bench["rows"]] == [
        ("F32", "constant", ["mlgo", "openblas"]),
        ("F16", "changing", ["mlgo"]),
    ]
    assert "is timed in F32 only" in bench["declined"][0]


def test_a_profile_weighs_each_call_and_names_its_runner_up():
    other = f"[2,4,1], {LAUNCH.replace('4x2', '2x2')}"
    trees = split_on_m("64.", f"[2,4,1], {LAUNCH}", other, ip="cpu", ip_type="cpu")
    Path("my.mlgo").write_text(trees)
    growing = "".join(f"33,{n},70,1\n" for n in range(32, 40))
    Path("t.csv").write_text(f"m,n,k,count\n{growing}127,63,65,1000000\n")
    profile = report("profile", "--shapes", "t.csv")
    first, second = profile["rows"]
    assert (first["m"], first["runner_up"]["launch"], second["launch"]) == (127, LAUNCH, LAUNCH)
    assert (second["n"], second["shapes"], second["calls"]) == (35, 8, 8)
    assert profile["total_us"] == pytest.approx(1000000 * first["us"] + 8 * second["us"])
    assert first["share"] + second["share"] == pytest.approx(1)
    assert first["gflops"] == pytest.approx(2 * 127 * 63 * 65 / first["us"] / 1e3)
    assert "f32 changing, for 8 shapes" in mlgo("profile", "--shapes", "t.csv").stdout


def test_a_profile_records_its_program():
    done = mlgo("profile", "--json", "--", PROGRAM, "run", 3, 65, 17, "--transpose-b")
    [row] = json.loads(done.stdout)["rows"]
    assert (row["n"], row["transpose"], row["share"], row["runner_up"]) == (65, "NT", 1, None)
    assert CONFIG in done.stderr  # The program's own output.
    assert "multiplied nothing" in mlgo("profile", "--", PROGRAM, "--version", status=1).stderr
    assert "cannot run './absent'" in mlgo("profile", "--", "./absent", status=1).stderr
    mlgo("profile", status=2)


def test_precompile_takes_shapes_in_place_of_layouts():
    assert report("precompile", "--shapes", "s.csv")["calls"] == 6  # Both uses of three rows.
    mlgo("precompile", "--shapes", "s.csv", "--transpose-b", status=2)


def test_selftest_and_precompile_cover_the_leaves_that_the_device_can_run():
    selftest = report("selftest")
    assert (selftest["passed"], selftest["failed"]) == (2, 0)
    assert {leaf["status"] for leaf in selftest["leaves"] if "async" in leaf["launch"]} == {
        "refused"
    }
    assert report("precompile")["choices"] >= 2


def test_selftest_verifies_the_plain_kernels_that_replace_inline_ptx(monkeypatch):
    monkeypatch.setenv("MLGO_INLINE_PTX", "0")
    trees = Path("my.mlgo")
    trees.write_text(TREES.replace("[4,4,8], kernel=tiled, stages=3", "[2,4,1], lws=4x2"))
    assert [leaf["status"] for leaf in report("selftest")["leaves"]] == ["ok", "ok"]


def test_selftest_fails_with_the_reasons_when_a_leaf_does():
    summary = mlgo("selftest", status=1, POCL_EXTRA_BUILD_FLAGS="-no-such-option").stdout
    assert f"unbuildable: {CONFIG} {LAUNCH} (changing RHS)" in summary
    assert "FAILED: 0 F32 leaves are right on 4 ragged shapes, 2 failed" in summary


def test_a_survey_of_a_faulty_driver_is_still_a_file_to_send():
    words = ("survey", "--dtype", "f32", "--shapes", "s.csv", "-o", "r.jsonl")
    mlgo(*words, "--budget", "soon", status=2)
    assert not Path("r.jsonl").exists()
    faulty = {"POCL_EXTRA_BUILD_FLAGS": "-no-such-option", "MLGO_POSE": "group=32"}
    result = mlgo(*words, "--json", status=1, **faulty)
    (summary,) = json.loads(result.stdout)["selftests"]
    assert summary["passed"] == 0 < summary["failed"]
    lines = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    facts, selftest, tuning = (line["survey"] for line in lines)
    assert {line["pose"] for line in lines} == {"group=32"}
    assert facts["device"]["max_work_group_size"] == 32
    assert "clBuildProgram" in selftest["selftest"]["faults"][-1]["reason"]
    assert "no candidate works" in tuning["error"]


def test_tune_exits_1_with_the_reasons_when_no_candidate_works():
    result = mlgo(*TUNE, status=1, POCL_EXTRA_BUILD_FLAGS="-no-such-option")
    assert "no candidate works" in result.stderr
    assert "clBuildProgram" in result.stderr
    assert not Path("r.jsonl").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_tune_keeps_its_results_and_leaves_no_worker_when_it_is_stopped(how):
    # The spread keeps it measuring until the signal comes.
    words = [PROGRAM, *TUNE, "--spread", "300"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as tuner:
        wait_until(lambda: rows() or tuner.poll() is not None)
        assert processes("worker")
        tuner.send_signal(how)
    assert tuner.returncode == (1 if how == signal.SIGINT else -how)
    wait_until(lambda: not processes("worker"))
    kept = rows()
    assert kept
    assert all(row["status"] == "ok" for row in kept)


def test_the_tuner_and_its_lock_go_with_a_killed_learn():
    # Left alone, this tuner would go on for hours.
    words = [sys.executable, "-m", "mlgo", "learn", "--mode", "exhaustive", "-o", "r.mlgo"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as learn:
        wait_until(lambda: processes("worker") or learn.poll() is not None)
        assert processes("tune")
        learn.kill()
    wait_until(lambda: not processes("tune") and not processes("worker"))


def test_tune_shards_resumes_and_ends_as_clblast_does():
    first = mlgo(*TUNE, "--shard", "1/2", "--clblast-json", "out")
    assert {shape_of(row) for row in rows()} == {(3, 65, 17, 1), (127, 63, 65, 1)}
    for line in (
        "* Found best result ",
        "* Best parameters: M0=",
        f"* Writing a total of {len(rows())} results to 'r.jsonl'",
        "the trees in use (changing RHS, 2 of 2 shapes)",
    ):
        assert line in first.stdout

    clblast = json.loads(Path("out/mlgo_native_127x63x65_changing_f32.json").read_text())
    assert (clblast["precision"], clblast["arg_m"], clblast["arg_k"]) == ("32", "127", "65")
    best = min(clblast["results"], key=lambda result: result["time"])
    assert float(clblast["best_time"]) == pytest.approx(best["time"], abs=1e-4)
    assert best["parameters"]["PRECISION"] == 32

    earlier = rows()
    second = mlgo(*TUNE, "--budget", "1h", "--json")
    assert f"Resuming from {len(earlier)} results" in second.stderr
    assert rows()[: len(earlier)] == earlier
    assert len(json.loads(second.stdout)["best"]) == 3
