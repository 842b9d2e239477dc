import json
import lzma
import sys
from pathlib import Path

import made_up
import numpy as np
import pytest
from common import run
from made_up import LARGE, PACKED, RESHAPED, SMALL, ask, row, write

import mlgo
from mlgo import _core
from mlgo._training.probes import draw_probes

H200 = Path(__file__).resolve().parents[3] / "shared/timings/h200-native.csv"
SHAPES = made_up.shapes(120)
ODD = (17, 63, 127, 3)


def train(tmp_path, rows, **options):
    return mlgo.train(write(tmp_path / "r.jsonl", rows), **{"folds": 0, **options})


def accuracy(trees, shapes):
    return np.mean([ask(trees, shape).config == made_up.winner(shape) for shape in shapes])


def config_leaves(trees, rhs):
    return {
        node.config
        for kind, _, _, its_rhs, nodes in _core.disassemble(trees)
        for node in nodes
        if kind != "gemm-type" and its_rhs == rhs and isinstance(node, mlgo.Choice)
    }


def test_four_trees_learn_the_rule_and_not_just_the_shapes(tmp_path):
    trees = train(tmp_path, made_up.rows(SHAPES)).heuristics
    assert [tree[0] for tree in _core.disassemble(trees)] == [
        "gemm-type",
        "gemm-config-native",
        "gemm-config-reshaped-only-rhs",
        "gemm-config-reshaped",
    ]
    assert accuracy(trees, SHAPES) == 1
    assert accuracy(trees, made_up.shapes(500, seed=1)) > 0.93
    assert ("device", "Toy (driver 1.0)") in trees.metadata


@pytest.mark.skipif(not H200.exists(), reason=f"no timings at {H200}")
def test_real_timings_reach_the_bar():
    [summary] = mlgo.train(H200).sets
    assert summary.cross_validated.geomean >= 0.965
    assert summary.cross_validated.p5 >= 0.82
    assert summary.trained.geomean >= 0.99


def test_the_file_depends_on_the_seed_and_not_on_order_jobs_or_process(tmp_path):
    rng = np.random.default_rng(0)
    rows = [{**each, "time_us": rng.uniform(10, 20)} for each in made_up.rows(SHAPES[:30])]
    first = train(tmp_path, rows, folds=2, jobs=1).heuristics.text()
    assert train(tmp_path, rows, folds=2, seed=1).heuristics.text() != first

    packed = tmp_path / "r.jsonl.xz"
    packed.write_bytes(lzma.compress(write(tmp_path / "r.jsonl", rows[::-1]).read_bytes()))
    words = ["train", packed, "-o", tmp_path / "f.mlgo", "--folds=2", "--jobs=3"]
    run(sys.executable, "-m", "mlgo", *words, PYTHONHASHSEED="7")
    assert (tmp_path / "f.mlgo").read_text() == first


def test_a_name_outside_the_locales_encoding_is_printed_with_escapes(tmp_path):
    measured = write(tmp_path / "r.jsonl", made_up.rows([ODD]), device="Toy™")
    mlgo.train(measured, tmp_path / "f.mlgo")
    words = ["evaluate", measured, "--mlgo-file", tmp_path / "f.mlgo"]
    assert (
        "Toy\\u2122" in run(sys.executable, "-m", "mlgo", *words, PYTHONIOENCODING="ascii").stdout
    )


def test_cross_validation_does_not_see_the_shapes_that_it_scores(tmp_path):
    rng = np.random.default_rng(0)
    noise = [{**each, "time_us": rng.uniform(10, 100)} for each in made_up.rows(SHAPES[:60])]
    [summary] = train(tmp_path, noise, folds=3).sets
    assert summary.trained.geomean > 0.99
    assert summary.cross_validated.geomean < 0.7
    assert summary.cross_validated.shapes == 60


def test_a_pin_changes_one_odd_shape_and_no_other(tmp_path):
    rows = [*made_up.rows(SHAPES), row(ODD, PACKED, 10.3), row(ODD, SMALL, 10), row(ODD, LARGE, 20)]
    pinned, smooth = (train(tmp_path, rows, pins=pins, max_leaves=4) for pins in (True, False))
    assert ask(pinned.heuristics, ODD).config == SMALL
    assert ask(smooth.heuristics, ODD).config != SMALL
    neighbours = [tuple(ODD + step * unit) for unit in np.eye(4, dtype=int) for step in (-1, 1)]
    for shape in neighbours + made_up.shapes(200, seed=2):
        assert ask(pinned.heuristics, shape) == ask(smooth.heuristics, shape)


def test_probes_sets_how_many_shapes_the_trees_grow_on(tmp_path, monkeypatch):
    drawn = []

    def draw_and_count(shapes, weights, total, rng):
        drawn.append(total)
        return draw_probes(shapes, weights, total, rng)

    monkeypatch.setattr("mlgo._training.fit.draw_probes", draw_and_count)
    train(tmp_path, made_up.rows(SHAPES[:30]), probes=100, jobs=1)
    assert drawn == [3000]


@pytest.mark.parametrize("launch", ["kernel=block, lws=8x8", ""])
def test_trees_test_alignment_unless_they_are_for_arms_library(tmp_path, launch):
    shapes = [(m, n, 8 * k + at % 2, b) for at, (m, n, k, b) in enumerate(SHAPES)]
    rows = [
        row(shape, config, 10 if (config == LARGE) == (shape[2] % 8 == 0) else 20, launch=launch)
        for shape in shapes
        for config in (SMALL, LARGE)
    ]
    trees = train(tmp_path, rows).heuristics
    assert ("align_k" in trees.text()) == bool(launch)
    if launch:
        assert [ask(trees, (50, 60, k, 1)).config for k in (1000, 1001)] == [LARGE, SMALL]


def test_a_kernel_for_few_rows_is_not_kept_from_a_width_that_only_many_rows_had(tmp_path):
    few = [(m, n, 512, 1) for m in (1, 2, 4) for n in (256, 1024, 4096, 16384, 65536)]
    many = [(m, n, 512, 1) for m in (256, 1024) for n in (256, 4096, 65536, 100_000)]
    rows = [row(shape, LARGE, 40) for shape in few + many] + [row(it, SMALL, 10) for it in few]
    trees = train(tmp_path, rows).heuristics
    assert ask(trees, (1, 150_000, 512, 1)).config == SMALL
    assert ask(trees, (256, 4096, 512, 1)).config == LARGE


def test_a_kernel_is_kept_from_far_more_work_than_it_was_measured_on(tmp_path):
    small = [(256, 256, 256, 1), (512, 512, 512, 1)]
    others = [(512, 512, 1024, 1), (4096, 4096, 4096, 1)]
    rows = [row(it, LARGE, 40) for it in small + others] + [row(it, SMALL, 10) for it in small]
    assert ask(train(tmp_path, rows).heuristics, (4096, 4096, 512, 1)).config == LARGE


def test_counts_decide_which_kernels_get_a_place(tmp_path):
    hot = (1, 512, 512, 1)
    cold = made_up.rows([(m, 512, 512, 1) for m in range(100, 400, 50)])
    for count, expected in ((1, LARGE), (100, SMALL)):
        trees = train(tmp_path, cold + made_up.rows([hot], count=count), max_kernels=1).heuristics
        assert config_leaves(trees, "changing") == {expected}


def test_each_data_type_and_use_has_its_own_trees(tmp_path):
    uses = {("f32", "changing"): SMALL, ("f32", "constant"): LARGE, ("f16", "constant"): PACKED}
    rows = [
        row(ODD, config, 1 if config == best else 2, dtype=dtype, rhs=rhs)
        for (dtype, rhs), best in uses.items()
        for config in made_up.LAYOUT_OF
    ]
    trees = train(tmp_path, rows, ip="Toys").heuristics
    assert {use: ask(trees, ODD, "toys", use[1], dtype=use[0]).config for use in uses} == uses


def test_a_constant_rhs_keeps_to_the_best_single_layout(tmp_path):
    trained = train(tmp_path, made_up.rows(SHAPES, rhs="constant") + made_up.rows(SHAPES))
    assert config_leaves(trained.heuristics, "constant") == {SMALL, LARGE}
    assert config_leaves(trained.heuristics, "changing") == {SMALL, LARGE, PACKED, RESHAPED}
    assert [each.layout for each in trained.sets] == ["plain", None]


def test_one_hot_shape_does_not_choose_the_layout_alone(tmp_path):
    times = {(1, 768, 768, 1): (275, 300), (128, 768, 768, 1): (4200, 2000), ODD: (20, 10)}
    rows = [
        row(shape, config, time, rhs="constant", count=100 if shape[0] == 1 else 1)
        for shape, pair in times.items()
        for config, time in zip((SMALL, PACKED), pair, strict=True)
    ]
    [summary] = train(tmp_path, rows).sets
    assert summary.layout == "panels"
    assert summary.ceiling == pytest.approx((275 / 300) ** (1 / 3))


def test_only_keeps_the_matching_candidates(tmp_path):
    rows = made_up.rows(SHAPES[:20]) + made_up.rows(SHAPES[:20], launch="kernel=tiled, lws=8x8")
    trees = train(tmp_path, rows, only="^Native.*kernel=tiled").heuristics
    assert {ask(trees, shape).launch for shape in SHAPES} == {"kernel=tiled, lws=8x8"}
    assert config_leaves(trees, "changing") == {SMALL, LARGE}


def test_gaps_left_by_a_short_budget_are_bridged(tmp_path):
    rng = np.random.default_rng(0)
    rows = [each for each in made_up.rows(SHAPES) if each["time_us"] == 10 or rng.random() < 0.3]
    assert accuracy(train(tmp_path, rows).heuristics, made_up.shapes(500, seed=1)) > 0.9


@pytest.mark.parametrize(
    "suits", [lambda m, n: m <= 16, lambda m, n: m * n <= 4096], ids=["few rows", "few tiles"]
)
def test_a_candidate_stays_where_it_was_measured(tmp_path, suits):
    rows = [row(shape, LARGE, 20) for shape in SHAPES]
    rows += [row(shape, SMALL, 15) for shape in SHAPES if suits(*shape[:2])]
    trees = train(tmp_path, rows).heuristics
    far = [shape for shape in made_up.shapes(300, seed=1) if not suits(shape[0] / 4, shape[1])]
    assert {ask(trees, shape).config for shape in far} == {LARGE}


@pytest.mark.parametrize("status", ["wrong", "crashed", "hung", "unbuildable"])
def test_a_candidate_that_failed_anywhere_is_never_chosen(tmp_path, status):
    rows = [*made_up.rows(SHAPES[:20]), row(ODD, SMALL, 1, status=status)]
    assert SMALL not in config_leaves(train(tmp_path, rows).heuristics, "changing")


def test_no_working_candidate_gives_the_reasons_and_no_file(tmp_path, cli):
    rows = made_up.rows([ODD], status="unbuildable", reason="out of registers")
    result = cli("train", write(tmp_path / "r.jsonl", rows), "-o", tmp_path / "f.mlgo", status=1)
    assert "4 × unbuildable: out of registers" in result.err
    assert not (tmp_path / "f.mlgo").exists()


def test_half_a_last_line_costs_only_that_line(tmp_path, cli):
    path = write(
        tmp_path / "r.jsonl", [row(ODD, SMALL, 2), row(ODD, LARGE, 3), row(ODD, PACKED, 1)]
    )
    path.write_text(path.read_text()[:-30])
    assert "cut short" in cli("train", path, "-o", tmp_path / "f.mlgo").err
    assert ask(mlgo.Heuristics.load(tmp_path / "f.mlgo"), ODD).config == SMALL


def test_one_lucky_time_does_not_win(tmp_path):
    rows = [row(ODD, SMALL, time) for time in (5, 30, 31)] + [row(ODD, LARGE, 20)]
    assert ask(train(tmp_path, rows).heuristics, ODD).config == LARGE


def test_devices_and_drivers_are_never_mixed_silently(tmp_path, caplog):
    old = write(tmp_path / "old.jsonl", [row(ODD, SMALL, 1), row(ODD, LARGE, 1.5)])
    faster = [row(ODD, SMALL, 2), row(ODD, LARGE, 1)]
    other = write(tmp_path / "other.jsonl", faster, device="Other", ip="other")
    trees = mlgo.train([old, other]).heuristics
    assert [ask(trees, ODD, ip).config for ip in ("toy", "other")] == [SMALL, LARGE]
    assert not caplog.text

    mlgo.train([old, write(tmp_path / "new.jsonl", faster, driver="2.0")])
    assert "merging Toy (driver 1.0) and Toy (driver 2.0)" in caplog.text


def test_times_of_an_older_kernel_are_left_out_with_a_warning(tmp_path, caplog):
    rows = [row(ODD, SMALL, 1, source="a"), row(ODD, LARGE, 2), row(ODD, SMALL, 3, source="b")]
    assert ask(train(tmp_path, rows).heuristics, ODD).config == LARGE
    assert "other kernel sources" in caplog.text


def test_the_verb_prints_the_cross_validated_score(tmp_path, cli):
    words = ("train", write(tmp_path / "r.jsonl", made_up.rows(SHAPES[:9])), "--folds=2", "-o")
    assert "cross-validated: geomean" in cli(*words, tmp_path / "f.mlgo").out
    [summary] = json.loads(cli(*words, tmp_path / "f.mlgo", "--json").out)["sets"]
    assert (summary["trained"]["geomean"], summary["cross_validated"]["shapes"]) == (1, 9)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["-o", "link.jsonl"], 1, "would overwrite the input"),
        (["-o", "missing/f.mlgo"], 1, "does not exist"),
        (["-o", "."], 1, "is a folder"),
        (["missing.jsonl", "-o", "f.mlgo"], 1, "missing.jsonl"),
        (["-o", "f.mlgo", "--only", "("], 1, "not a regular expression"),
        (["-o", "f.mlgo", "--only", "wgmma"], 1, "no candidate matches"),
        (["-o", "f.mlgo", "--ip", "a,b"], 1, "an IP name"),
        (["-o", "f.mlgo", "--max-kernels", "0"], 2, "1 or more"),
        ([], 2, "--output"),
    ],
)
def test_a_refusal_changes_no_file(tmp_path, cli, monkeypatch, words, status, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "r.jsonl", made_up.rows([ODD]))
    (tmp_path / "link.jsonl").symlink_to("r.jsonl")
    (tmp_path / "f.mlgo").write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in cli("train", "r.jsonl", *words, status=status).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
