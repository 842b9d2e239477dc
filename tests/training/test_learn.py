import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from common import PROGRAM, native_trees, run
from made_up import LARGE, PACKED, SMALL, ask, row, shapes, write

import mlgo
from mlgo import _core
from mlgo._training.fit import fit
from mlgo._training.learning import rounds

SHAPE = (64, 63, 127, 1)
LEARN = ("learn", "--shapes", "s.csv", "--folds=0")


_fits = {}


def remembered_fit(table, options):
    """Most tests train on the same times."""
    key = (str(table), table.candidates, table.shapes.tobytes(), table.times.tobytes())
    if key not in _fits:
        _fits[key] = fit(table, options)
    return _fits[key]


@pytest.fixture
def device(tmp_path, monkeypatch):
    """A made-up device. Its trees choose LARGE, and the tuner finds SMALL twice as fast."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mlgo._training.trainer.fit", remembered_fit)
    program = tmp_path / "program"
    source = Path(__file__).with_name("stand_in.py").read_text()
    program.write_text(f"#!{sys.executable} -S\n{source}")
    program.chmod(0o755)
    monkeypatch.setenv("MLGO_PROGRAM", str(program))
    monkeypatch.setenv("STAND_IN", str(tmp_path / "world.json"))

    def set_up(measured=(SHAPE,), rhs="changing", speedups=(), state="none", more=(), **changes):
        rows = [row(it, *each, rhs=rhs) for it in measured for each in [(SMALL, 10), (LARGE, 20)]]
        write(tmp_path / "f.jsonl", [*rows, *more])
        cases = [dict(zip("mnkb", it, strict=True), dtype="f32", rhs=rhs) for it in measured]
        leaf = {"config": SMALL, "launch": "", "status": "wrong", "reason": "C[0] differs"}
        search = {"share": 0.5, "candidates": 2, "found": 0}
        toy = {"device": "Toy", "ip": "toy", "driver": "1.0", "pose": "", "budget_seconds": None}
        world = {
            "tune": {**toy, "best": cases, "search": search},
            "selftest": {"passed": 1, "leaves": [leaf]},
            "devices": [{"selected": True, "installed": {"path": "f.mlgo", "state": state}}],
            "speedups": {"all": [2], **dict(speedups)},
            "in_use": LARGE,
            "layout": "plain",
            "fails": "",
            "extra": {},
            **changes,
        }
        Path("world.json").write_text(json.dumps(world))

    return set_up


def answers_for(*sizes, rhs="changing", path="f.mlgo"):
    return _core.in_scope(mlgo.Heuristics.load(path), "toy", "f32", rhs, sizes)


def with_m(*rows):
    return [(m, *SHAPE[1:]) for m in rows]


def test_the_gain_comes_from_timings_that_chose_nothing(device, cli):
    device(speedups={"Measuring the gain": [1.1, 1.2, 1.3]})
    out = cli(*LEARN, "-o", "f.mlgo").out
    assert "Gain over the trees in use, changing RHS: 1.20x (1.10 to 1.30) in geomean" in out
    assert "Did 50% of the search" in out
    assert ask(mlgo.Heuristics.load("f.mlgo"), SHAPE).config == SMALL
    assert answers_for(SHAPE, (70, 70, 130, 1), (640, 63, 127, 1)) == [True, True, False]


@pytest.mark.parametrize("speedups", [[1.01], [3, 3, 3, 0.9], [1.03]])
def test_a_lead_within_the_noise_changes_nothing(device, cli, speedups):
    device(speedups={"all": speedups})
    done = cli(*LEARN, "-o", "f.mlgo", "--json")
    assert "no better than the trees in use" in done.err
    assert json.loads(done.out)["gains"][0]["interval"] == [1, 1]
    assert answers_for(SHAPE) == [False]


def test_a_choice_that_led_in_most_rounds_is_compared_again(device, cli):
    device(speedups={"Comparing": [3, 3, 3, 0.9]})
    cli(*LEARN, "-o", "f.mlgo")
    assert answers_for(SHAPE) == [True]


@pytest.mark.parametrize(
    ("losing_m", "expected"), [(43, [0, 0, 1, 1, 0]), (65, [0, 1, 1, 0, 0]), (96, [0, 1, 1, 0, 0])]
)
def test_a_win_reaches_only_to_the_sizes_where_it_holds(device, cli, losing_m, expected):
    device(rhs="constant", speedups={losing_m: [0.8]})
    cli(*LEARN, "-o", "f.mlgo")
    assert answers_for(*with_m(42, 43, 64, 96, 97), rhs="constant") == expected


def test_weights_keep_their_layout_unless_the_trees_get_all_their_products(device, cli):
    measured = shapes(12)
    device(measured, "constant", more=[row(it, PACKED, 1, rhs="constant") for it in measured])
    cli(*LEARN, "-o", "f.mlgo")
    assert ask(mlgo.Heuristics.load("f.mlgo"), measured[0], rhs="constant").config == SMALL

    cli("learn", "--folds=0", "-o", "f.mlgo")
    assert ask(mlgo.Heuristics.load("f.mlgo"), measured[0], rhs="constant").config == PACKED
    assert all(answers_for(*[(m, *measured[0][1:]) for m in (1, 10**6)], rhs="constant"))


@pytest.mark.parametrize(("elsewhere", "expected"), [(2, True), (1, False)])
def test_trees_from_the_spread_must_win_on_other_shapes(device, cli, elsewhere, expected):
    speedups = {"Comparing other shapes": [elsewhere], 4000: [0.5]}
    device(with_m(1, 100, 4000), speedups=speedups)
    cli("learn", "--folds=0", "-o", "f.mlgo")
    assert answers_for(*with_m(100, 10, 4001, 9000)) == [True, expected, False, False]


def test_a_choice_that_is_wrong_on_some_shape_is_used_on_none(device, cli):
    device(extra={"failure": "wrong: C[3] differs", "is_faulty": True})
    assert "C[3] differs" in cli(*LEARN, "-o", "f.mlgo").err
    assert answers_for(SHAPE) == [False]


@pytest.mark.parametrize(("speedup", "layers"), [(2, 2), (1, 1)])
def test_the_new_file_holds_the_one_that_it_replaces(device, cli, speedup, layers):
    device(speedups={"all": [speedup]})
    Path("old.mlgo").write_text(native_trees("l, 0, gemm-config-native, [8,8,4]", ip="toy"))
    cli(*LEARN, "--mlgo-file", "old.mlgo", "-o", "f.mlgo")
    trees = mlgo.Heuristics.load("f.mlgo")
    assert len(_core.layers_of(trees)) == layers
    assert ask(trees, SHAPE).config == (SMALL if speedup == 2 else LARGE)
    assert ask(trees, (999, 1, 1, 1)).config == LARGE


@pytest.mark.parametrize(("state", "expected"), [("current", True), ("stale", False)])
def test_installing_adds_to_the_trees_that_are_still_current(device, cli, state, expected):
    device()
    cli(*LEARN, "--install")
    device(with_m(900), state=state)
    cli(*LEARN, "--install")
    assert answers_for(*with_m(900, 64)) == [True, expected]


def test_other_types_are_kept_and_other_drivers_and_kernels_are_not(device):
    device(more=[row(SHAPE, LARGE, 5, dtype="f16"), row(SHAPE, PACKED, 1, source="0ld")])
    journal = Path("f.jsonl")
    old = write(Path("old"), [row(SHAPE, LARGE, 1)], driver="0.9").read_text()
    journal.write_text(old + journal.read_text())
    learned = mlgo.learn("s.csv", output="f.mlgo", folds=0)
    assert [gain.geomean for gain in learned.gains] == [pytest.approx(2)]
    assert learned.verified == 2
    assert ask(learned.heuristics, SHAPE).config == SMALL


@pytest.mark.parametrize(
    ("verb", "message"),
    [("tune", "tuning did not"), ("selftest", "C[0] differs"), ("compare", "did not finish")],
)
def test_a_failed_step_keeps_the_earlier_file(device, cli, verb, message):
    device(fails=verb)
    Path("f.mlgo").write_text("earlier")
    for place in (["-o", "f.mlgo"], ["--install"]):
        assert message in cli(*LEARN, *place, status=1).err
        assert Path("f.mlgo").read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "-o/--output F.mlgo, or --install"),
        (("--install", "--"), 2, "expected a program"),
        (("--install", "--uninstall"), 2, "takes only --device"),
        (("--install", "--dim=a=1"), 1, "there is no model"),
        (("--install", "missing.gguf"), 1, "missing.gguf"),
        (("--install", "--", "./missing"), 1, "cannot start ./missing"),
        (("--install", "--", "sh", "-c", "exit 3"), 1, "exited with status 3"),
        (("--install", "--", "true"), 1, "multiplied nothing"),
    ],
)
def test_bad_requests_are_refused(device, cli, words, status, message):
    device()
    assert message in cli("learn", *words, status=status).err
    assert not Path("f.mlgo").exists()


def test_equal_choices_seldom_win_and_the_interval_holds_the_truth():
    noise = np.exp(np.random.default_rng(0).standard_cauchy((4000, rounds.ROUNDS)).clip(-9, 9) / 5)
    assert np.mean([rounds.wins(each) for each in noise]) < 0.025
    intervals = np.array([rounds.interval_of(1.3 * each) for each in noise])
    assert np.mean((intervals[:, 0] <= 1.3) & (intervals[:, 1] >= 1.3)) > 0.95


@pytest.mark.skipif("MLGO_PROGRAM" not in os.environ, reason="MLGO_PROGRAM is not set")
def test_from_a_program_to_installed_trees_on_the_cpu(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("MLGO_DEVICE", "cpu")
    product = (PROGRAM, "run", 33, 17, 127)
    words = ("learn", "--install", "--mode=rapid", "--folds=0", "--json", "--", *product)
    result = json.loads(cli(*words).out)
    assert result["verified"] >= 1
    assert [(it["rhs"], it["shapes"]) for it in result["gains"]] == [("changing", 1)]
    path = Path(result["installed"])
    assert mlgo.evaluate(path, result["measurements"]).worst >= 0.98
    assert f"installed {path}" in str(mlgo.Runtime().explain(33, 17, 127, rhs="changing"))
    assert "origin: shipped" in str(mlgo.Runtime().explain(900, 17, 127, rhs="changing"))

    text = path.read_text()
    for content, state, warning in [
        (text, "current", ""),
        (text.replace("(driver ", "(driver 0"), "stale", "the driver has changed from 0"),
        (text.replace('sources, "', 'sources, "0'), "stale", "kernels have changed"),
        (text[:-30], "damaged", "so the shipped ones serve"),
    ]:
        path.write_text(content)
        listed = run(PROGRAM, "devices")
        assert f"Installed:  {path} ({state})" in listed.stdout
        assert warning in listed.stderr
    assert "do not load" in run(*product, "--verify").stderr

    assert str(path) in cli("learn", "--uninstall").out
    assert not list(path.parent.iterdir())
