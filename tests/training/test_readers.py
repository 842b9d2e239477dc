"""Timings tables, and the folders of Arm's GEMM tuner."""

import gzip
import json
import lzma

import pytest
from made_up import LARGE, PACKED, RESHAPED, SMALL, ask

import mlgo
from mlgo._training import compression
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


def two_times(separator, first, second):
    rows = ["ip|m|n|k|config|time_us", f"g76|1|2|3|{SMALL}|{first}", f"g76|1|2|3|{LARGE}|{second}"]
    return "\n".join(rows).replace("|", separator)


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
        gzip.compress(TABLE[:90].encode()) + gzip.compress(TABLE[90:].encode()),
        lzma.compress(TABLE[:90].encode()) + bytes(4) + lzma.compress(TABLE[90:].encode()),
        TABLE.replace(",b,", ",Batch,").replace(",512,", ",512.0,").encode(),
        TABLE.replace("10.5\n", '10.5\n# next,"large\n').encode(),
    ],
    ids=range(11),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    assert cells(tmp_path / "t.csv") == CELLS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("20.25", "nan"), "t.csv:3:54: expected a number above 0"),
        (TABLE.replace("20.25", "0"), "t.csv:3:54: expected a number above 0"),
        (TABLE.replace("20.25", "20,25"), "t.csv:3:57: more cells than the header has"),
        (TABLE.replace("20.25", '"1,020"'), "t.csv:3:54: '1,020' is ambiguous"),
        (TABLE.replace("512", "1.000"), "t.csv:4:9: expected a whole number"),
        (TABLE.replace("m0: 8", "q0: 8"), "t.csv:3:21: in the column config"),
        (TABLE.replace("time_us", "time_ms"), "named time_us, and 'time_ms' is not read as it"),
        (TABLE.replace("dtype", "m"), "t.csv:1:6: a second column for m"),
        (TABLE.replace("ip,", "").replace("g76,", ""), "name the IP with --ip"),
        (TABLE.partition("\n")[0], "there are no timings"),
        (TABLE.replace("f32,512", ",512"), "t.csv:4:5: this row has no dtype"),
        (TABLE.replace("g76,f32,512", "#REF!,f32,512"), "t.csv:4:1: expected a value for ip"),
        (
            f'ip;m;n;k;config;time_us;note\ng76;1;2;3;{SMALL};2;"slow\ng76;1;2;3;{LARGE};1;',
            "t.csv:2:44: this quote is never closed",
        ),
        (two_times("\t", "369", "1,412"), "t.csv:3:42: '1,412' is ambiguous"),
        (two_times(";", "1.412", "369"), "t.csv:2:42: '1.412' is ambiguous"),
        (two_times(";", "1.412", "36,9"), "t.csv:2:42: '1.412' is ambiguous"),
    ],
    ids=range(16),
)
def test_a_bad_table_names_the_place(tmp_path, cli, text, message):
    (tmp_path / "t.csv").write_text(text)
    assert message in cli("train", tmp_path / "t.csv", "-o", tmp_path / "f.mlgo", status=1).err


@pytest.mark.parametrize(
    ("separator", "written", "times", "warning"),
    [
        (";", ("1,412", "36,9"), [1.412, 36.9], ""),
        (";", ("1.412,5", "369"), [1412.5, 369], ""),
        ("\t", ("1,412.5", "1 412"), [1412.5, 1412], ""),
        ("\t", ("1.412", "2.500"), [1.412, 2.5], ""),
        (";", ("1,412", "2,500"), [1.412, 2.5], "t.csv:2:42: '1,412' is read as a fraction"),
        (";", ("7", ""), [7], "t.csv:3:1: this row has no time"),
    ],
)
def test_a_column_of_times_has_one_decimal_mark(
    tmp_path, caplog, separator, written, times, warning
):
    (tmp_path / "t.csv").write_text(two_times(separator, *written))
    assert list(cells(tmp_path / "t.csv").values()) == times
    assert warning in caplog.text if warning else not caplog.text


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_damage_to_a_compressed_file_never_gives_fewer_rows(tmp_path, compress):
    first, second = (compress(part.encode()) for part in (TABLE[:90], TABLE[90:]))
    whole = first + second
    for at in range(len(first), len(whole)):
        flipped = whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]
        for damaged in (flipped, whole[: at + 1]):
            (tmp_path / "t.csv").write_bytes(damaged)
            try:
                assert cells(tmp_path / "t.csv") == CELLS
            except mlgo.Error as error:
                assert "t.csv: the compressed data is damaged" in str(error)


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_the_limit_on_size_holds_for_what_a_file_unpacks_to(tmp_path, compress):
    (tmp_path / "t").write_bytes(compress(bytes(1 << 20)) * 2)
    assert len(compression.read_bytes(tmp_path / "t", limit=2 << 20)) == 2 << 20
    with pytest.raises(mlgo.Error, match="more than the limit of 1 MiB"):
        compression.read_bytes(tmp_path / "t", limit=1 << 20)


def test_a_table_with_a_config_for_each_shape_is_refused_before_it_fills_memory(tmp_path):
    rows = (f'{m},8,8,"Native:{{m0: {m}, n0: 4, k0: 4, }}",5\n' for m in range(1, 5001))
    (tmp_path / "t.csv").write_text("m,n,k,config,time_us\n" + "".join(rows))
    with pytest.raises(mlgo.Error, match="too few to compare 5,000 candidates on 5,000 shapes"):
        cells(tmp_path / "t.csv", "g76")


def test_a_table_gives_a_plain_file_unless_it_has_launch_parameters(tmp_path, caplog):
    (tmp_path / "t.csv").write_text(TABLE)
    trees = mlgo.train(tmp_path / "t.csv", folds=0).heuristics
    assert trees.text() == trees.text(acl=True)
    assert "Native, which Arm Compute Library ignores" in caplog.text

    (tmp_path / "t.csv").write_text(f'm,n,k,config,launch,time_us\n1,2,3,"{SMALL}",lws=8x8,1\n')
    trees = mlgo.train(tmp_path / "t.csv", ip="g76").heuristics
    assert ask(trees, (1, 2, 3, 1), "g76").launch == "kernel=block, lws=8x8"


def test_a_type_that_arm_lacks_is_not_trained_for_arm(tmp_path, caplog):
    (tmp_path / "t.csv").write_text(f'dtype,m,n,k,config,time_us\nbf16,1,2,3,"{SMALL}",1\n')
    assert "bf16" in mlgo.train(tmp_path / "t.csv", ip="g76").heuristics.text()
    assert "Arm" not in caplog.text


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
