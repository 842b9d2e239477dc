"""Timings tables, and the folders of Arm's GEMM tuner."""

import json
import lzma

import pytest
from made_up import LARGE, PACKED, RESHAPED, SMALL, ask

import mlgo
from mlgo._training.readers import read_timings

TABLE = f"""ip,dtype,m,n,k,b,config,time_us
g76,f32,1,768,768,1,"{SMALL}",10.5
g76,f32,1,768,768,1,"{LARGE}",20.25
g76,f32,512,768,768,2,"{LARGE}",300
"""
CELLS = {
    ("f32", (1, 768, 768, 1), SMALL): 10.5,
    ("f32", (1, 768, 768, 1), LARGE): 20.25,
    ("f32", (512, 768, 768, 2), LARGE): 300,
}


def cells(path, ip=None):
    return {
        (table.dtype, tuple(table.shapes[row].tolist()), table.candidates[column].choice.config): (
            pytest.approx(table.times[row, column])
        )
        for table in read_timings([path], ip)
        for row, column in zip(*table.measured.nonzero(), strict=True)
    }


def separated(separator):
    return TABLE.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        separated("\t").encode("utf-16"),
        separated(";").replace(".", ",").replace('"', "").encode(),
        ("Timings, May\n\n" + TABLE.upper().replace("\n", "\n,,,,,,,\n")).encode(),
        (TABLE + TABLE).encode(),
        lzma.compress(TABLE.encode()),
    ],
    ids=["plain", "windows", "tabs", "decimal commas", "title", "joined", "xz"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    assert cells(tmp_path / "t.csv") == CELLS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("20.25", "nan"), "t.csv:3:1: expected a number above 0"),
        (TABLE.replace("20.25", "0"), "t.csv:3:1: expected a number above 0"),
        (TABLE.replace("20.25", "20,25"), "t.csv:3:1: expected 8 cells"),
        (TABLE.replace("20.25", '"1,020"'), "t.csv:3:1: '1,020' is ambiguous"),
        (TABLE.replace("512", "1.000"), "t.csv:4:1: expected a whole number"),
        (TABLE.replace("m0: 8", "q0: 8"), "t.csv:3:1: "),
        (TABLE.replace("time_us", "time_ms"), "has the columns m, n, k, config, time_us"),
        (TABLE.replace("dtype", "m"), "two columns are named 'm'"),
        (TABLE.replace("ip,", "").replace("g76,", ""), "name the IP with --ip"),
        (TABLE.partition("\n")[0], "there are no timings"),
        (TABLE.replace("f32,512", ",512"), "t.csv:4:1: expected one of f32, f16, qasymm8"),
        (TABLE.replace("g76,f32,512", "#REF!,f32,512"), "t.csv:4:1: expected a name for ip"),
        (TABLE.replace("10.5\n", '10.5\n# next,"large\n'), "t.csv:3:1: a quote in this row"),
        (
            f'ip;m;n;k;config;time_us;note\ng76;1;2;3;{SMALL};2;"slow\ng76;1;2;3;{LARGE};1;',
            "t.csv:2:1: a quote in this row",
        ),
    ],
    ids=range(14),
)
def test_a_bad_table_names_the_place(tmp_path, cli, text, message):
    (tmp_path / "t.csv").write_text(text)
    assert message in cli("train", tmp_path / "t.csv", "-o", tmp_path / "f.mlgo", status=1).err


def test_a_table_gives_a_plain_file_unless_it_has_launch_parameters(tmp_path, caplog):
    (tmp_path / "t.csv").write_text(TABLE)
    trees = mlgo.train(tmp_path / "t.csv", folds=0).heuristics
    assert trees.text() == trees.text(acl=True)
    assert "Native, which Arm Compute Library ignores" in caplog.text

    (tmp_path / "t.csv").write_text(f'm,n,k,config,launch,time_us\n1,2,3,"{SMALL}",lws=8x8,1\n')
    trees = mlgo.train(tmp_path / "t.csv", ip="g76").heuristics
    assert ask(trees, (1, 2, 3, 1), "g76").launch == "kernel=block, lws=8x8"


def write_run(path, benchmark, arguments, *kernels):
    measurements = {
        f"OpenCLTimer/kernel GWS[8,8,1] LWS[4,4,1] #{number}": {"raw": raw, "unit": unit}
        for number, (raw, unit) in enumerate(kernels)
    }
    run = {
        "CommandLine": f"./run --example_args={arguments},--tuner-mode=rapid --iterations=2",
        "tests": {f"/data/benchmark_cl_{benchmark}": {"measurements": measurements}},
    }
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(run))


@pytest.fixture
def arm_folder(tmp_path):
    lowp = "gemmlowp_reshaped_rhs_only_fused_output_stage_fixedpoint"
    runs = [
        ("gemm_native", "8,9,10,1,1,4,4,--type=f32", ([1, 3], "ms")),
        ("gemm_native", "8,9,10,1,8,8,4,--type=f32"),
        ("gemm_reshaped", "8,9,10,1,4,4,4,2,2,0,1,1,0,--type=f32", ([1], "ms"), ([5e5], "ns")),
        ("gemm_reshaped_rhs_only", "8,9,10,1,4,4,4,2,1,0,0,--type=F16", ([0.001], "s")),
        (lowp, "8,9,10,2,4,4,4,2,1,0", ([7], "us")),
    ]
    for number, run in enumerate(runs):
        suffix = ("gemmtuner_benchmark", "mlgo_benchmark")[number % 2]
        write_run(tmp_path / run[0] / f"{number}.{suffix}", *run)
    return tmp_path


def test_arm_times_are_sums_of_means(arm_folder):
    assert cells(arm_folder, "g76") == {
        ("f32", (8, 9, 10, 1), SMALL): 2000,
        ("f32", (8, 9, 10, 1), RESHAPED): 1500,
        ("f16", (8, 9, 10, 1), PACKED): 1000,
        ("qasymm8", (8, 9, 10, 2), PACKED): 7,
    }


def test_an_arm_folder_needs_an_ip_and_gives_a_plain_file(arm_folder, cli):
    (arm_folder / "crashed.mlgo_benchmark").write_text('{"tests":')
    words = ("train", arm_folder, "-o", arm_folder / "f.mlgo")
    assert "--ip" in cli(*words, status=1).err
    assert "crashed.mlgo_benchmark: left out" in cli(*words, "--ip", "G76").err
    trees = mlgo.Heuristics.load(arm_folder / "f.mlgo")
    assert (arm_folder / "f.mlgo").read_text() == trees.text(acl=True)
    assert ask(trees, (8, 9, 10, 1), "g76").config == RESHAPED


def test_an_output_never_replaces_a_file_within_a_folder(arm_folder, cli):
    run = next(arm_folder.rglob("*.mlgo_benchmark"))
    assert "would overwrite" in cli("train", arm_folder, "--ip=g76", "-o", run, status=1).err


def test_an_arm_run_with_too_few_fields_is_named(arm_folder):
    write_run(arm_folder / "short.mlgo_benchmark", "gemm_native", "8,9,10,1,4,4", ([1], "ms"))
    with pytest.raises(mlgo.Error, match=r"short\.mlgo_benchmark.*M,N,K,B,m0,n0,k0"):
        cells(arm_folder, "g76")
