"""llama.cpp's own programs, unchanged."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


# A sample of each operation's cases, since every variant is another build.
CASES = {
    "MUL_MAT": "type_a=(f16|q4_0),type_b=f32,m=16,n=(1|16),k=256,bs=.[13],[12].,nr=.[12],1",
    "MUL_MAT_ID": "type_a=q4_0,.*n_mats=4,n_used=2,.*n=1,",
    "FLASH_ATTN_EXT": "hsk=64,hsv=64,nh=4,nr23=.4,1.,kv=512,nb=(1|32),.*p=0.*prec=f32,type_K=f16",
    "ROPE": "type=f32,ne_a=.(128,32|80,32),.*fs=1.4",
    "RMS_NORM_MUL_ROPE,RMS_NORM_MUL_ADD": "ne=.(128,4,2|64,5,4),",
    "SOFT_MAX": "ne=.(16,16|15,15),.*m_prec=f16",
    "ADD,CONT,ARGSORT,SUM_ROWS": "type=f32,ne=.(10|16),",
    "GET_ROWS,SET_ROWS,SWIGLU": "type=f32,(n=256,m=5,r=4,be1=[17],|type_idx=i64,ne=.256|ne_a=.128)",
}


def test_operations_agree_with_the_cpu(llama, run):
    operations, parameters = ",".join(CASES), "|".join(CASES.values())
    done = run(llama / "bin/test-backend-ops", "-b", "MLGO0", "-o", operations, "-p", parameters)
    assert done.returncode == 0, done.stdout + done.stderr
    passed = set(re.findall(r"^ *(\w+)\(.*OK", done.stdout, re.MULTILINE))
    assert passed == set(operations.split(","))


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
