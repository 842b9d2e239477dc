import json
import os
import sys

import pytest
from made_up import LARGE, SMALL, ask, row, write

import mlgo

SHAPE = (17, 63, 127, 1)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Replaces the program with one that gives set answers to tune and selftest."""

    def install(trees_us=20, tune_status=0, leaf_status="ok"):
        write(tmp_path / "f.jsonl", [row(SHAPE, SMALL, 10), row(SHAPE, LARGE, 20)])
        case = {**dict(zip("mnkb", SHAPE, strict=True)), "rhs": "changing", "trees_us": trees_us}
        leaf = {"config": SMALL, "launch": "", "status": leaf_status, "reason": "C[0] differs"}
        answers = {
            "tune": (tune_status, {"device": "Toy", "best": [case]}),
            "selftest": (
                int(leaf_status != "ok"),
                {"driver": "1.0", "passed": 1, "leaves": [leaf]},
            ),
        }
        program = tmp_path / "program"
        program.write_text(
            f"#!{sys.executable}\nimport json, sys\nstatus, answer = {answers!r}[sys.argv[1]]\n"
            "print(json.dumps(answer))\nsys.exit(status)\n"
        )
        program.chmod(0o755)
        monkeypatch.setenv("MLGO_PROGRAM", str(program))
        return tmp_path / "f.mlgo"

    return install


def test_the_gain_is_that_of_the_written_file(stand_in, cli):
    output = stand_in()
    assert "Gain over the trees in use, changing RHS: 2.00x" in cli("learn", "-o", output).out
    assert ask(mlgo.Heuristics.load(output), SHAPE).config == SMALL


def test_earlier_runs_are_verified_too_and_leave_the_gain_alone(stand_in, tmp_path):
    output, journal = stand_in(), tmp_path / "f.jsonl"
    earlier = [row(SHAPE, SMALL, 70), row(SHAPE, LARGE, 90), row(SHAPE, LARGE, 5, dtype="f16")]
    journal.write_text(
        write(tmp_path / "old", earlier, driver="0.9").read_text() + journal.read_text()
    )
    learned = mlgo.learn(output=output)
    assert [gain.geomean for gain in learned.gains] == [pytest.approx(2)]
    assert learned.verified == 2


def test_it_says_when_the_file_is_no_better(stand_in, cli):
    assert "no better than the trees in use" in cli("learn", "-o", stand_in(trees_us=10.1)).err


@pytest.mark.parametrize(
    ("fault", "message"),
    [({"tune_status": 1}, "tuning did not finish"), ({"leaf_status": "wrong"}, "C[0] differs")],
)
def test_a_failed_step_keeps_the_earlier_file(stand_in, cli, fault, message):
    output = stand_in(**fault)
    output.write_text("earlier")
    assert message in cli("learn", "-o", output, status=1).err
    assert output.read_text() == "earlier"


@pytest.mark.skipif("MLGO_PROGRAM" not in os.environ, reason="MLGO_PROGRAM is not set")
def test_from_shapes_to_a_verified_file_on_the_cpu(tmp_path, cli):
    (tmp_path / "s.csv").write_text("m,n,k\n1,65,63\n33,17,127\n")
    words = ("--shapes", tmp_path / "s.csv", "--device=cpu", "--mode=rapid", "--rhs=changing")
    result = json.loads(cli("learn", *words, "-o", tmp_path / "f.mlgo", "--json").out)
    assert result["verified"] >= 1
    assert result["gains"][0]["shapes"] == 2
    assert mlgo.evaluate(tmp_path / "f.mlgo", result["measurements"]).worst >= 0.98
