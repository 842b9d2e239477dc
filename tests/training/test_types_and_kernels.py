"""Training knows no type or kernel by name: it takes them from the library's descriptions."""

import json

import made_up
import pytest
from made_up import LARGE, SMALL, ask, row, write

import mlgo
from mlgo import _core
from mlgo._training import teacher

LINES = "interleave_rhs: 0, transpose_rhs: 1, export_cl_image: 0"
GEMV = mlgo.Choice(
    "ReshapedOnlyRHS:{m0: 1, n0: 4, k0: 32, h0: 8, interleave_rhs: 1, transpose_rhs: 0, "
    "export_cl_image: 0}",
    "kernel=gemv, lws=4x1x32",
)
FEW_ROWS = mlgo.Choice(
    f"ReshapedOnlyRHS:{{m0: 8, n0: 4, k0: 32, h0: 1, {LINES}}}",
    "kernel=dequant_mma, lws=16x1x16, stages=2, resident=2, balance=1",
)
MANY_ROWS = mlgo.Choice(
    f"Reshaped:{{m0: 128, n0: 4, k0: 32, v0: 1, h0: 1, interleave_lhs: 0, {LINES}}}",
    "kernel=dequant_wgmma, lws=64x1x4, stages=4, resident=1, balance=1",
)


def fastest(shape):
    return GEMV if shape[0] <= 4 else FEW_ROWS if shape[0] <= 128 else MANY_ROWS


def block_rows(shapes):
    """The rows do not say that a kernel is for NVIDIA's GPUs alone."""
    fields = {"dtype": "f32_q4_0", "rhs": "constant", "layout": "quantized"}
    return [
        row(shape, it.config, 10 if it == fastest(shape) else 20, launch=it.launch, **fields)
        for shape in shapes
        for it in (GEMV, FEW_ROWS, MANY_ROWS)
    ]


def test_every_data_type_is_trained_scored_and_rebuilt(tmp_path, cli, monkeypatch):
    # Two shapes teach little, and there are dozens of types.
    monkeypatch.setattr("mlgo._training.fit._FEWEST_PROBES", 20)
    monkeypatch.setattr(teacher, "_FOREST_SIZE", 1)
    winners = {(1, 64, 256, 1): SMALL, (100, 64, 256, 1): LARGE}
    measured = [
        row(shape, config, 10 if config == winner else 20, dtype=dtype, rhs="constant")
        for dtype in _core.DATA_TYPES
        for shape, winner in winners.items()
        for config in (SMALL, LARGE)
    ]
    write(tmp_path / "r.jsonl", measured)
    files = {"f.mlgo": {"verb": "train", "inputs": ["r.jsonl"], "folds": 0}}
    (tmp_path / "manifest.json").write_text(json.dumps({"version": 1, "files": files}))
    cli("rebuild", tmp_path)

    sets = mlgo.evaluate(tmp_path / "f.mlgo", tmp_path / "r.jsonl").sets
    assert {"bf16", "f32_f16", "qasymm8_signed", "f16_q6_k"} <= set(_core.DATA_TYPES)
    assert [(it.dtype, it.score.geomean, it.score.unmeasured) for it in sets] == [
        (dtype, 1, 0) for dtype in _core.DATA_TYPES
    ]


def test_trees_choose_among_the_dequantising_kernels(tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "_FEWEST_TIMES_TO_BOOST", 0)  # Boosting reads each tile's size.
    measured = write(tmp_path / "r.jsonl", block_rows(made_up.shapes(60)))
    mlgo.train(measured, tmp_path / "f.mlgo", folds=0, pins=False)
    trees = mlgo.Heuristics.load(tmp_path / "f.mlgo")
    for shape in [(1, 512, 512, 1), (24, 512, 512, 1), (1024, 512, 512, 1)]:
        assert ask(trees, shape, rhs="constant", dtype="f32_q4_0") == fastest(shape)


@pytest.mark.parametrize(("choice", "tile"), [(FEW_ROWS, (8, 64)), (MANY_ROWS, (128, 256))])
def test_tiles_come_from_the_kernels_descriptions(choice, tile):
    assert _core.choice_tile(choice, "f32_q4_0") == tile


def test_defaults_from_ampere_on_keep_the_tensor_cores_that_it_has(tmp_path):
    rows = block_rows(made_up.shapes(30))
    trees = mlgo.defaults(write(tmp_path / "r.jsonl", rows), ip="sm80plus", folds=0).heuristics
    assert "kernel=dequant_mma" in trees.text()
    assert "wgmma" not in trees.text()
    hoppers = write(tmp_path / "h.jsonl", [it for it in rows if "wgmma" in it["launch"]])
    with pytest.raises(mlgo.Error, match="runs on every NVIDIA GPU from Ampere on"):
        mlgo.defaults(hoppers, ip="sm80plus")


def test_defaults_leave_out_the_dequantising_kernels(tmp_path):
    measured = write(tmp_path / "r.jsonl", block_rows(made_up.shapes(10)))
    trees = mlgo.defaults(measured, folds=0).heuristics
    assert "kernel=gemv" in trees.text()
    assert "dequant" not in trees.text()
