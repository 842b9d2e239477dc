import pytest
from made_up import LARGE, PACKED, SMALL, ask, row, write

import mlgo

SHAPE = (128, 128, 128, 1)
RARE = "Native:{m0: 2, n0: 2, k0: 2, }"


def devices(tmp_path, *rows_of_each):
    return [
        write(tmp_path / f"{number}.jsonl", rows, device=f"Toy {number}", ip=f"toy{number}")
        for number, rows in enumerate(rows_of_each)
    ]


def timed(times, shape=SHAPE):
    return [row(shape, config, time) for config, time in times.items()]


def default_for(paths, shape=SHAPE):
    return ask(mlgo.defaults(paths, folds=0).heuristics, shape, "default").config


def test_the_least_sum_of_relative_times_wins_across_families(tmp_path):
    # LARGE has the least sum of plain times, and PACKED is best on neither device.
    quick, slow = {SMALL: 1, LARGE: 3, PACKED: 1.4}, {SMALL: 300, LARGE: 100, PACKED: 140}
    paths = devices(tmp_path, timed(quick), timed(slow))
    assert default_for(paths) == PACKED


def test_only_the_most_widely_measured_configs_compete(tmp_path):
    paths = devices(
        tmp_path, timed({SMALL: 1, LARGE: 9}), timed({PACKED: 1, LARGE: 9}), timed({RARE: 1})
    )
    assert default_for(paths) == LARGE


def test_a_shape_that_one_device_measured_still_counts(tmp_path):
    other = (1, 4096, 4096, 1)
    shared = timed({SMALL: 2, LARGE: 1})
    paths = devices(tmp_path, shared, shared + timed({SMALL: 2, LARGE: 4, RARE: 1}, other))
    assert (default_for(paths), default_for(paths, other)) == (LARGE, SMALL)


def test_devices_that_share_no_config_are_refused(tmp_path):
    with pytest.raises(mlgo.Error, match=r"share no working config.*Toy 0.*Toy 1"):
        default_for(devices(tmp_path, timed({SMALL: 1}), timed({LARGE: 1})))


@pytest.mark.parametrize(
    ("traits", "expected"),
    [
        ({"local_bytes": 16384, "work_group": 64}, SMALL),
        ({"local_bytes": 16385}, LARGE),
        ({"work_group": 65}, LARGE),
        ({"portable": False}, LARGE),
    ],
)
def test_only_candidates_that_fit_the_baseline_device_are_chosen(tmp_path, traits, expected):
    paths = devices(tmp_path, [row(SHAPE, SMALL, 1, **traits), row(SHAPE, LARGE, 2)])
    assert default_for(paths) == expected


@pytest.mark.parametrize(
    "launch", ["kernel=mma, tile=32x32", "kernel=wgmma, tile=64x64", "lws=32x8"]
)
def test_imported_timings_are_judged_by_their_kernels_description(tmp_path, launch):
    (tmp_path / "t.csv").write_text(
        "ip;m;n;k;config;launch;time_us\n"
        f"sm90;128;128;128;{SMALL};{launch};1\nsm90;128;128;128;{LARGE};;2\n"
    )
    assert default_for(tmp_path / "t.csv") == LARGE


def test_a_candidate_that_is_wrong_on_one_device_is_left_out(tmp_path):
    good = timed({SMALL: 1, LARGE: 2})
    paths = devices(
        tmp_path, good, good, [row(SHAPE, SMALL, 1, status="wrong"), row(SHAPE, RARE, 1)]
    )
    assert default_for(paths) == LARGE


def test_the_file_says_its_kind_and_its_devices(tmp_path, cli):
    [gpu] = devices(tmp_path, timed({SMALL: 1}))
    cpu = write(tmp_path / "cpu.jsonl", timed({SMALL: 1}), device="Processor", type="cpu")
    output = tmp_path / "f.mlgo"
    assert "one kind at a time" in cli("defaults", gpu, cpu, "-o", output, status=1).err

    assert "from Processor" in cli("defaults", cpu, "--ip", "cpus", "-o", output).out
    trees = mlgo.Heuristics.load(output)
    assert (trees.ips, trees.is_for_gpu) == (["cpus"], False)
    assert ("device", "Processor (driver 1.0)") in trees.metadata
