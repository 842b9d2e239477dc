"""What a token costs the host, and what it leaves behind, as counts."""

import csv

import pytest


@pytest.mark.parametrize(
    ("architecture", "most"), [("llama", 9), ("qwen3", 9), ("gemma3", 11), ("qwen3moe", 12)]
)
def test_the_launches_of_a_layer(decode, model, architecture, most):
    def launches(layers, steps):
        decoded = decode(model(architecture, layers=layers), prompt=1, steps=steps)
        return decoded.counted("clEnqueueNDRangeKernel")

    assert (launches(7, 2) - launches(7, 1)) - (launches(6, 2) - launches(6, 1)) <= most


def test_a_graph_that_runs_again_makes_nothing(decode, model):
    few, many = (decode(model(), steps=steps, room=100) for steps in (2, 100))
    for name in "clCreateKernel", "clCreateBuffer", "clBuildProgram", "bytes":
        assert few.counted(name) >= many.counted(name)


def test_the_products_are_logged_and_recorded(decode, model, tmp_path):
    decoded = decode(model(), MLGO_LOG=1, MLGO_RECORD=tmp_path / "shapes.csv", steps=5)
    assert "Query(IP=" in decoded.log
    with (tmp_path / "shapes.csv").open() as file:
        counts = {(it["m"], it["n"], it["k"]): it["count"] for it in csv.DictReader(file)}
    assert counts["1", "256", "512"] == "10"  # The feed-forward's last product, in two layers.
