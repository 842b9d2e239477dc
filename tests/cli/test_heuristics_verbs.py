"""The verbs check, format and query, which need no device."""

import csv
import json
from functools import partial
from pathlib import Path

import pytest
from common import PROGRAM, run

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "tests/heuristics/version1.mlgo"
CONFORMANCE = ROOT.parent / "shared/conformance"
needs_conformance = pytest.mark.skipif(
    not CONFORMANCE.is_dir(), reason=f"no conformance files at {CONFORMANCE}"
)


@pytest.fixture
def mlgo(tmp_path, monkeypatch):
    """Runs the program with no OpenCL platform in sight, and checks its exit status."""
    monkeypatch.delenv("MLGO_FILE", raising=False)
    return partial(run, PROGRAM, OCL_ICD_VENDORS=str(tmp_path))


@needs_conformance
@pytest.mark.parametrize("folder", ["valid", "as-typed"])
def test_batch_prints_the_recorded_tables(mlgo, folder):
    files = sorted((CONFORMANCE / folder).glob("*.mlgo"))
    assert files
    for file in files:
        table = file.with_suffix(".expected.tsv")
        assert mlgo("query", "--mlgo-file", file, "--batch", table).stdout == table.read_text()


@needs_conformance
def test_every_invalid_file_is_refused_at_its_line(mlgo):
    folder = CONFORMANCE / "invalid"
    rows = list(csv.DictReader((folder / "REASONS.tsv").read_text().splitlines(), delimiter="\t"))
    assert {row["file"] for row in rows} == {file.name for file in folder.glob("*.mlgo")}
    for row in rows:
        result = mlgo("check", folder / row["file"], status=1)
        line = "" if row["line"] == "-" else row["line"] + ":"
        assert result.stderr.startswith(f"{folder / row['file']}:{line}")
        assert not result.stdout


def test_check_lists_the_indexes_and_what_stops_acl(mlgo):
    result = mlgo("check", SAMPLE)
    lines = result.stdout.splitlines()
    assert len(lines) == 6
    assert lines[0] == "Index(HeuristicType=GEMM_Type,IP=sm90,DataType=F32)"
    assert "would not load in Arm Compute Library" in result.stderr

    report = json.loads(mlgo("check", SAMPLE, "--json").stdout)
    assert report["indexes"] == lines
    assert report["trained_on"][1] == {"key": "driver", "value": "1.2.3"}
    assert not report["loads_in_acl"]


@pytest.mark.parametrize("words", [["check"], ["format"], ["query", 1, 1, 1, "--mlgo-file"]])
def test_a_bad_file_is_named_and_its_line_shown(mlgo, tmp_path, words):
    bad = tmp_path / "bad.mlgo"
    bad.write_text("<header>\ngemm-version, [1,2,x]\n")
    assert mlgo(*words, bad, status=1).stderr.splitlines() == [
        f"{bad}:2:20: expected a version number (an integer from 0), saw 'x'",
        "gemm-version, [1,2,x]",
        "                   ^",
    ]
    assert "No such file" in mlgo(*words, tmp_path / "gone.mlgo", status=1).stderr
    assert "it is a folder" in mlgo(*words, tmp_path, status=1).stderr


def test_format_is_stable_and_never_overwrites_its_input(mlgo, tmp_path):
    tidy = tmp_path / "tidy.mlgo"
    mlgo("format", SAMPLE, "-o", tidy)
    text = tidy.read_text()
    assert "would overwrite" in mlgo("format", "--acl", tidy, "-o", tidy, status=1).stderr
    assert mlgo("format", tidy).stdout == text


def test_format_acl_gives_a_plain_file_and_names_leaves_out_of_range(mlgo, tmp_path):
    result = mlgo("format", "--acl", SAMPLE)
    assert "node 0 of tree 3" in result.stderr
    plain = tmp_path / "plain.mlgo"
    plain.write_text(result.stdout)
    assert not mlgo("check", plain).stderr


def test_query_explains_every_branch(mlgo):
    words = ["query", "--mlgo-file", SAMPLE, "--ip", "H100", 16, 768, 64, 2]
    lines = mlgo(*words, "--explain").stdout.splitlines()
    assert lines[:8] == [
        "Query(IP=h100,DataType=F32,M=16,N=768,K=64,B=2)",
        "Index(HeuristicType=GEMM_Type,IP=sm90,DataType=F32)",
        "  node 0: m = 16 <= 16 is true",
        "  node 1: leaf",
        "Index(HeuristicType=GEMM_Config_Native,IP=sm90,DataType=F32)",
        "  node 0: leaf",
        "Native:{m0: 1, n0: 4, k0: 4, }",
        "kernel=gemv, lws=8x1x32, split_k=4",
    ]
    assert mlgo(*words).stdout.splitlines() == [line for line in lines if line[0] != " "]


def test_query_as_json_with_the_file_from_the_environment(mlgo):
    def ask(*words):
        return json.loads(mlgo("query", "--json", *words, MLGO_FILE=str(SAMPLE)).stdout)

    answer = ask("--explain", 17, 8, 8)
    assert answer["gemm_type"] == "Reshaped_Only_RHS"
    assert [branch["holds"] for branch in answer["paths"][0]["branches"]] == [False, True]
    assert ask("--rhs", "changing", 17, 8, 8)["config"] == "Native:{m0: 4, n0: 4, k0: 4, }"


def test_query_says_when_the_file_is_for_another_device(mlgo):
    # Whether it then succeeds depends on the shipped files.
    result = mlgo("query", "--mlgo-file", SAMPLE, "--ip", "g76", 1, 1, 1, status=None)
    assert "no trees for g76 or bifrost" in result.stderr
    assert "it has trees for sm90" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        [1, 2],
        [1, 2, 3, 4, 5],
        [1, 2, "x"],
        [1, 2, 2**32],
        [1, 2, 3, "--dtype", "f64"],
        [1, 2, 3, "--batch", "q.tsv"],
        [1, 2, 32, "--dtype", "f32_q4_0", "--rhs", "changing"],
    ],
)
def test_query_refuses_bad_usage(mlgo, words):
    assert not mlgo("query", "--mlgo-file", SAMPLE, *words, status=2).stdout


def test_query_needs_whole_blocks_where_the_format_does(mlgo):
    words = ["query", "--ip", "sm90", 1, 64, 100, "--dtype"]
    assert "K is 100, but Q4_K needs a multiple of 256" in mlgo(*words, "f16_q4_k", status=1).stderr
    assert "K=100" in mlgo(*words, "f16_nbits4").stdout


@pytest.mark.parametrize(
    "table",
    [
        b"sm90\tf32\t17\t8\t9\t1",
        b"sm90;f32;1.7E+01;8.0;9,00",
        b"sm90,F32,17,8,9\r\n\r\n",
        b"\xef\xbb\xbfMy queries\n;;;\nK;N;M;note;DType;IP\n9;8;17;first;f32;sm90\n;;;\n",
        '"ip","dtype","m","n","k","b"\r"sm90","f32","17","8","9","1"\r'.encode("utf-16"),
    ],
)
def test_batch_reads_tables_as_people_save_them(mlgo, tmp_path, table):
    (tmp_path / "q").write_bytes(table)
    words = ["query", "--mlgo-file", SAMPLE, "--batch", tmp_path / "q"]
    _, row = mlgo(*words).stdout.splitlines()
    assert row.startswith("sm90\tf32\t17\t8\t9\t1\tReshaped_Only_RHS\tNative:{m0: 1,")
    [answer] = json.loads(mlgo(*words, "--json").stdout)
    assert "\t".join(map(str, answer.values())) == row


def test_batch_refuses_an_empty_table(mlgo, tmp_path):
    (tmp_path / "q").write_text("")
    result = mlgo("query", "--mlgo-file", SAMPLE, "--batch", tmp_path / "q", status=1)
    assert "no queries" in result.stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("sm90\tf32\t-1\t8\t9", ":2:10: expected a whole number in plain digits for m"),
        ("sm90\tf32\t4294967296\t8\t9", ":2:10: m must be from 0 to 4294967295"),
        ("sm90\tf64\t1\t8\t9", ":2:6: in the column dtype"),
        ("sm90\tf32\t1\t8", ":2:12: this row has no k"),
        ('"sm90\tf32', ":2:1: this quote is never closed"),
    ],
)
def test_batch_names_a_bad_cell_and_prints_nothing(mlgo, tmp_path, row, message):
    (tmp_path / "q").write_text(f"sm90\tf32\t1\t1\t1\t1\n{row}\n")
    result = mlgo("query", "--mlgo-file", SAMPLE, "--batch", tmp_path / "q", status=1)
    assert message in result.stderr
    assert not result.stdout
