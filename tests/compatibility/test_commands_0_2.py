"""A script around what version 0.2 added to the program. Never edit it."""

import pytest
from test_commands_0_1 import HERE, report

TREES = HERE / "types_0_2.mlgo"


@pytest.mark.parametrize("dtype", ["f32_bf16", "qasymm8_qasymm8_signed", "f32_q8_0"])
def test_stored_trees_of_a_pair_of_types_run(dtype):
    words = ("--device", "cpu", "--mlgo-file", TREES, "--dtype", dtype)
    ran = report("run", 1, 2, 32, "--verify", *words)
    assert (ran["config"], ran["elements_verified"]) == ("Native:{m0: 1, n0: 2, k0: 4, }", 2)


@pytest.mark.parametrize(("n", "k", "n0", "k0"), [(6, 8, 1, 1), (12, 6, 4, 1), (12, 8, 4, 4)])
def test_stored_trees_test_alignment(n, k, n0, k0):
    answer = report("query", 1, n, k, "--mlgo-file", HERE / "alignment_0_2.mlgo")
    assert answer["config"] == f"Native:{{m0: 1, n0: {n0}, k0: {k0}, }}"
