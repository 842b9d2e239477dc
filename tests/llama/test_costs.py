"""What a token costs the host, and what it leaves behind, as counts."""

import csv

import pytest


@pytest.mark.parametrize(
    ("architecture", "layers", "for_each", "others"),
    [("llama", 2, 9, 7), ("qwen3", 2, 9, 7), ("gemma3", 6, 11, 10), ("qwen3moe", 2, 12, 7)],
)
def test_the_launches_of_a_token(decode, model, architecture, layers, for_each, others):
    one, two = (
        decode(model(architecture), steps=steps).counted("clEnqueueNDRangeKernel")
        for steps in (1, 2)
    )
    assert two - one == layers * for_each + others


def test_a_graph_that_runs_again_makes_nothing(decode, model):
    few, many = (decode(model(), steps=steps, room=20) for steps in (2, 20))
    for name in "clCreateKernel", "clCreateBuffer", "clBuildProgram", "bytes":
        assert few.counted(name) >= many.counted(name)


def test_the_products_are_logged_and_recorded(decode, model, tmp_path):
    decoded = decode(model(), MLGO_LOG=1, MLGO_RECORD=tmp_path / "shapes.csv", steps=5)
    assert "Query(IP=" in decoded.log
    with (tmp_path / "shapes.csv").open() as file:
        counts = {(it["m"], it["n"], it["k"]): it["count"] for it in csv.DictReader(file)}
    assert counts["1", "256", "512"] == "10"  # The feed-forward's last product, in two layers.
