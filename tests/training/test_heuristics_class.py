"""`mlgo.Heuristics`."""

import pickle

import pytest
from common import split_on_m

import mlgo

TEXT = split_on_m()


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
    [
        ({"ip": "g71"}, "has trees for g76"),
        ({"m": -1}, "m must be"),
        ({"dtype": "f64"}, "f16"),
        ({"dtype": "bf16"}, "this IP are for F"),
    ],
)
def test_a_bad_query_names_the_cause(change, message):
    with pytest.raises(mlgo.Error, match=message):
        mlgo.Heuristics.parse(TEXT).query(**{"ip": "g76", "m": 1, "n": 1, "k": 1, **change})
