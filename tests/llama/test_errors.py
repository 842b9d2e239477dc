"""A failure reaches llama.cpp as an error with a logged cause: no abort, and no wrong logits."""

import numpy as np
import pytest


def assert_refused(decoded, *words):
    assert decoded.status == 1, decoded.log
    messages = "\n".join(line for line in decoded.log.splitlines() if "mlgo: " in line)
    for word in words:
        assert word in messages, decoded.log


def test_another_ggml_is_refused_with_both_versions(decode, model):
    assert_refused(decode(model(), GGML_VERSION="0.9.5"), "built for ggml ", "has ggml 0.9.5")


def test_a_device_that_does_not_exist(decode, model):
    assert_refused(decode(model(), MLGO_DEVICE="no such thing"), "no such thing")


def test_trees_that_do_not_load(decode, model, tmp_path):
    (tmp_path / "bad.mlgo").write_text("<header> nonsense")
    assert_refused(decode(model(), MLGO_FILE=tmp_path / "bad.mlgo"), "bad.mlgo (Ln: 1,")


@pytest.mark.parametrize("memory", [100_000, 1_000_000, 1_200_000])
def test_too_little_memory(decode, model, memory):
    assert_refused(decode(model(), MEMORY=memory), "device's memory")


def test_a_type_of_cache_that_has_no_kernel(decode, model):
    assert_refused(decode(model(), cache="q5_1"), "q5_1", "q8_0")


@pytest.mark.parametrize(
    "function",
    [
        "clCreateBuffer",
        "clBuildProgram",
        "clCreateKernel",
        "clEnqueueNDRangeKernel",
        "clEnqueueWriteBuffer",
        "clEnqueueReadBuffer",
    ],
)
def test_a_call_that_fails(decode, model, function):
    sound = decode(model())
    calls = sound.counted(function)
    for call in 1, calls - 1:
        assert_refused(decode(model(), FAIL=f"{function}:{call}"), "cannot ")
        once = decode(model(), FAIL=f"{function}:{call}", FAIL_ONCE=1)
        assert once.status in (0, 1), once.log
        # Where a result cannot be read, ggml has no way to say so, and it is NaNs.
        kept = ~np.isnan(once.logits)
        assert kept.all() or function == "clEnqueueReadBuffer"
        expected = sound.logits[: len(once.logits)]
        np.testing.assert_allclose(once.logits[kept], expected[kept], atol=0.02)
