"""Whole models on the device, against llama.cpp's CPU back end on the same weights as F32."""

import re

import numpy as np
import pytest

ARCHITECTURES = ["llama", "qwen3", "gemma3", "qwen3moe"]


def error_of(found, expected):
    """The worst token's squared error, relative to its logits."""
    assert found.status == 0, found.log
    return max(np.square(found.logits - expected.logits).sum(1) / np.square(expected.logits).sum(1))


@pytest.fixture
def check(decode, model):
    def check(architecture="llama", kind="Q4_0", bound=1e-4, **named):
        # Tensor cores round to BF16, which would hide small faults. They have a test of their own.
        found = decode(model(architecture, kind), MLGO_INLINE_PTX=0, **named)
        settings = {name: value for name, value in named.items() if name.islower()}
        settings |= {"device": "none", "flash": 0, "cache": "f16"}
        assert error_of(found, decode(model(architecture, kind, exact=True), **settings)) < bound
        return found

    return check


def splits(decoded):
    return re.search(r"graph splits = (.*)", decoded.log)[1]


@pytest.mark.parametrize(
    ("flash", "sequences", "unified"), [(0, 1, 0), (1, 1, 0), (0, 3, 0), (1, 3, 1)]
)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_whole_graph_runs_on_the_device(check, architecture, flash, sequences, unified):
    assert splits(check(architecture, flash=flash, sequences=sequences, unified=unified)) == "2"


def test_the_kernels_that_a_gpu_runs(check):
    check("qwen3moe", GGML_MLGO_GPU_KERNELS=1, prompt=600)


def test_a_device_whose_kernels_allow_only_small_groups(check):
    decoded = check(GGML_MLGO_GPU_KERNELS=1, LARGEST_GROUP=64)
    assert "in groups of 128, so they will be half that" in decoded.log


@pytest.mark.parametrize("kind", ["F16", "Q4_K"])
def test_other_types_of_weights(check, kind):
    assert splits(check(kind=kind)) == "2"


def test_tensor_cores_lose_less_than_llama_cpp_does(decode, model):
    # Its CPU back end rounds activations to 8 bits, unless a long prompt sends them to BLAS.
    exact = decode(model(exact=True), device="none", flash=0, prompt=24)
    ours, theirs = (decode(model(), device=it, prompt=24) for it in ("MLGO0", "none"))
    assert error_of(ours, exact) < error_of(theirs, exact)


def test_a_quantised_cache(check):
    # The reference's cache is F16, so this allows for the rounding to 8 bits.
    assert splits(check(cache="q8_0", bound=1e-3)) == "2"


def test_a_prompt_whose_scores_are_cut_into_blocks(check):
    check(prompt=1500, LARGEST_BUFFER=6 << 20)


def test_sequences_with_a_cache_each(check):
    assert splits(check(sequences=3)) == "2"


def test_a_cache_that_is_shifted(check):
    check(shift=16)


def test_a_model_that_is_split_with_the_cpu(decode, model):
    part = decode(model(kind="F16"), layers=2)
    whole = decode(model(kind="F16"))
    assert "offloaded 2/3" in part.log
    np.testing.assert_allclose(part.logits, whole.logits, atol=0.02)


def test_a_model_that_is_larger_than_the_largest_buffer(check, model):
    largest = 3 << 20
    assert model("gemma3", "F16").stat().st_size > 2 * largest
    assert splits(check("gemma3", "F16", LARGEST_BUFFER=largest)) == "2"
