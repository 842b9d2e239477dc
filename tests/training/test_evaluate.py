"""Evaluate, report and rebuild: the verbs that score a file."""

import json
import re

import made_up
import pytest
from made_up import LARGE, SMALL, row, write

import mlgo
from mlgo import _core

A, B, C = (1, 64, 64, 1), (100, 64, 64, 1), (999, 999, 999, 1)
ROWS = [
    *(row(A, SMALL, 10), row(A, LARGE, 20)),
    *(row(B, SMALL, 40, count=3), row(B, LARGE, 10, count=3)),
]


def always(config, path, ip="toy"):
    mlgo.train(write(path.with_suffix(".jsonl"), [row(A, config, 1)]), path, ip=ip)
    return path


@pytest.mark.parametrize("ip", ["toy", "toys", "default"])
def test_the_figures_come_from_the_trees_that_the_device_would_ask(tmp_path, cli, ip):
    trees, measured = always(SMALL, tmp_path / "f.mlgo", ip), write(tmp_path / "r.jsonl", ROWS)
    result = json.loads(cli("evaluate", "--mlgo-file", trees, measured, "--json").out)
    assert result.pop("sets")[0]["ip"] == ip
    assert result == pytest.approx(
        {"geomean": 0.5, "p5": 0.2875, "worst": 0.25, "weighted": 40 / 130}
        | {"shapes": 2, "unmeasured": 0}
    )


def test_an_unmeasured_choice_is_reported(tmp_path, cli):
    trees = always(SMALL, tmp_path / "f.mlgo")
    measured = write(tmp_path / "r.jsonl", [*ROWS, row(C, LARGE, 5)])
    result = cli("evaluate", "--mlgo-file", trees, measured, "--json")
    assert "not measured on 1 of 3 shapes" in result.err
    assert json.loads(result.out)["sets"][0]["unmeasured_choices"] == {SMALL: 1}

    write(measured, [row(C, LARGE, 5)])
    assert "none of the" in cli("evaluate", "--mlgo-file", trees, measured, status=1).err


def test_trees_for_another_ip_are_asked_only_by_name(tmp_path):
    trees, measured = always(LARGE, tmp_path / "f.mlgo", "g76"), write(tmp_path / "r.jsonl", ROWS)
    with pytest.raises(mlgo.Error, match="Its IPs are: g76"):
        mlgo.evaluate(trees, measured)
    assert mlgo.evaluate(trees, measured, ip="g76").worst == 0.5


def test_a_type_with_no_trees_is_scored_on_those_that_stand_in(tmp_path, caplog):
    measured = write(tmp_path / "r.jsonl", [each | {"dtype": "f32_f16"} for each in ROWS])
    assert mlgo.evaluate(always(LARGE, tmp_path / "f.mlgo"), measured).worst == 0.5
    assert "so its f32 ones answer" in caplog.text


def test_control_characters_in_a_name_are_shown_as_text(tmp_path, cli):
    measured = write(tmp_path / "r.jsonl", ROWS, device="a\x1b[31m\0\x9bb", ip="to\ay")
    trees = always(SMALL, tmp_path / "f\x1b.mlgo", "toys")
    for text in (cli("evaluate", "--mlgo-file", trees, measured).out, mlgo.report(trees, measured)):
        assert r"a\x1b[31m\x00\xc2\x9bb" in text
        assert text.replace("\n", "").isprintable()


def test_the_report_is_self_contained_and_keeps_names_as_text(tmp_path, cli):
    name = "<script>alert(1)</script>"
    measured = write(tmp_path / "r.jsonl", ROWS, device=name, driver=name)
    mlgo.train(measured, tmp_path / "f.mlgo", folds=0)
    words = ("report", "--mlgo-file", tmp_path / "f.mlgo", measured, "-o")
    cli(*words, tmp_path / "f.html", "--baseline", always(SMALL, tmp_path / "old.mlgo"))
    page = (tmp_path / "f.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert re.findall(r'(?:src|href)="(\w+:)', page) == ["data:"]
    assert re.findall(r"<tr><td>(\w+)</td>.*?<b>(.*?)×", page) == [
        ("decode", "1.00"),
        ("small", "4.00"),
        ("all", "2.00"),
    ]
    assert "gemm-config-native" in page
    assert "would overwrite" in cli(*words, tmp_path / "f.mlgo", status=1).err


def test_the_report_has_a_profile_and_compares_with_the_shipped_trees(tmp_path):
    shipped = _core.choose_shipped("toy", "toys", True, "f32", "changing", [(9, 9, 9, 1)])[0]
    times = [
        row((9, 9, 9, 1), SMALL, 10, count=30),
        row((9, 9, 9, 1), shipped.config, 25, launch=shipped.launch),
        row((50, 100, 100, 1), SMALL, 100),
    ]
    measured = write(tmp_path / "r.jsonl", times)
    page = mlgo.report(always(SMALL, tmp_path / "f.mlgo"), measured, baseline="shipped")
    assert "The baseline is the shipped trees" in page
    assert "2.50×" in page
    profile = page[page.index("Where the time goes") :]
    assert (
        profile.index("75.0%")
        < profile.index("<td>25.0</td>")
        < profile.index("<td>10.0</td><td></td>")
    )


def test_the_report_lists_the_worst_and_the_unmeasured_shapes(tmp_path):
    measured = write(tmp_path / "r.jsonl", [*ROWS, row(C, LARGE, 5)])
    page = mlgo.report(always(SMALL, tmp_path / "f.mlgo"), measured)
    assert "<td>100 × 64 × 64 × 1</td><td>25.0%</td>" in page
    assert "<td>999 × 999 × 999 × 1</td><td>unmeasured</td>" in page


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "r.jsonl", made_up.rows(made_up.shapes(30)))
    files = {
        "toys.mlgo": {"verb": "train", "inputs": ["r.jsonl"], "ip": "toys", "folds": 2},
        "default.mlgo": {"verb": "defaults", "inputs": ["r.jsonl"], "pins": False, "folds": 0},
    }
    (tmp_path / "manifest.json").write_text(json.dumps({"version": 1, "files": files}))
    return tmp_path


def test_the_check_passes_after_a_rebuild_and_fails_after_an_edit(folder, cli):
    cli("rebuild", folder)
    assert mlgo.Heuristics.load(folder / "default.mlgo").ips == ["default"]
    cli("rebuild", folder, "--check")

    edited = (folder / "toys.mlgo").read_text().replace("[1,4,4]", "[8,8,4]")
    (folder / "toys.mlgo").write_text(edited)
    assert "do: toys.mlgo" in cli("rebuild", folder, "--check", status=1).err
    assert (folder / "toys.mlgo").read_text() == edited


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"pins"', '"pin"', "jobs, saw 'pin'"),
        ("false", '"false"', "pins must be"),
        ('"verb"', '"verbs"', "'verb' is missing"),
        ("default.mlgo", "r.jsonl", "would overwrite"),
        ("}}}", "}", "line 1"),
    ],
)
def test_a_bad_manifest_is_refused_before_any_work(folder, cli, old, new, message):
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    assert message in cli("rebuild", folder, status=1).err
    assert not (folder / "toys.mlgo").exists()
