"""llama.cpp's own programs, unchanged."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("operations", "parameters"),
    [
        ("MUL_MAT", "type_a=(f16|q4_0),type_b=f32,m=16,n=(1|16),k=256,"),
        ("MUL_MAT_ID", "type_a=q4_0,.*n_mats=4,n_used=2,.*n=(1|32),"),
        ("FLASH_ATTN_EXT", "hsk=64,.*kv=113,nb=(1|32),.*logit_softcap=0.*prec=f32,type_K=f16"),
        ("ROPE,RMS_NORM_MUL_ROPE,RMS_NORM_MUL_ADD", "^(?!type=f16)"),
        ("SOFT_MAX", r"ne=\[(16,16|15,15),"),
        ("ADD,GET_ROWS,SET_ROWS,CONT,SWIGLU,ARGSORT,SUM_ROWS", r"type=f32(?!.*\d{4})"),
    ],
    ids=lambda text: text[:16],
)
def test_operations_agree_with_the_cpu(llama, run, operations, parameters):
    done = run(llama / "bin/test-backend-ops", "-b", "MLGO0", "-o", operations, "-p", parameters)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\b([1-9]\d+|[4-9])/\1 tests passed", done.stdout), done.stdout


def test_the_real_model_answers(llama, run):
    done = run(
        *(llama / "bin/llama-completion", "--device", "MLGO0", "--ctx-size", "256", "--temp", "0"),
        *("--model", llama / "smollm2-q4_k_m.gguf", "--n-predict", "10", "--single-turn"),
        *("--prompt", "What is the capital of France?"),
    )
    assert "The capital of France is Paris" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--modle", "x"], 2, "There is no option --modle"),
        (["--model"], 2, "--model needs a value"),
        (["--tokens", "many"], 2, "not 'many'"),
        (["two", "words"], 2, "in quotes"),
        (["--model", "no such.gguf"], 1, "no such.gguf"),
        (["--mlgo", "/no/such"], 1, "not installed in /no/such"),
        (["--source", "/"], 1, "no include/llama.h"),
    ],
)
def test_the_script_refuses_bad_arguments_before_any_work(run, arguments, status, words):
    done = run(ROOT / "examples/llama/run.sh", *arguments)
    assert done.returncode == status
    assert words in done.stderr
