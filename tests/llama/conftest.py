"""These tests run on what examples/llama/run.sh leaves in the folder that MLGO_LLAMA_DIR names."""

import functools
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
VOCABULARY = 512
SIZES = {"width": 256, "hidden": 512, "heads": 4, "kv-heads": 2, "window": 24}


@pytest.fixture(scope="session")
def llama():
    if "MLGO_LLAMA_DIR" not in os.environ:
        pytest.skip("needs llama.cpp: run `.ci/run llama`")
    return Path(os.environ["MLGO_LLAMA_DIR"]).absolute()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("llama")


@pytest.fixture(scope="session")
def run(llama):
    def run(*command, **variables):
        ours = {"GGML_BACKEND_PATH": llama / "libggml-mlgo.so", **variables}
        return subprocess.run(
            command,
            env=os.environ | {name: str(value) for name, value in ours.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def model(llama, folder):
    """Makes a small model. The `exact` one has the same weights as F32, for the reference."""

    @functools.cache
    def model(architecture="llama", kind="Q4_0", exact=False):
        layers = 6 if architecture == "gemma3" else 2
        path = folder / f"{architecture}-{kind}-{exact}.gguf"
        if exact:
            source = model(architecture, kind)
            command = [llama / "bin/llama-quantize", "--allow-requantize", source, path, "F32", "1"]
        else:
            options = SIZES | {"architecture": architecture, "type": kind, "layers": layers}
            command = [sys.executable, HERE.parents[1] / "examples/llama/random_model.py", path]
            command += [f"--{name}={value}" for name, value in options.items()]
            command += [f"--vocabulary={VOCABULARY}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return path

    return model


@dataclass
class Decoded:
    status: int
    log: str
    logits: np.ndarray

    def counted(self, name):
        return int(re.search(rf"^counted {name} (\d+)", self.log, re.MULTILINE)[1])


@pytest.fixture(scope="session")
def decode(llama, folder, run):
    """Runs decode.cpp under preload.cpp. Names in capitals are variables, and others settings."""
    program, preload, logits = folder / "decode", folder / "preload.so", folder / "logits"
    # conda-forge's llama.h, which lies beside its programs, has other structs than the source's.
    includes = [f"-I{llama}/{it}/include" for it in ("bin/..", "source", "source/ggml")]
    links = [f"-L{llama}/lib", f"-Wl,-rpath,{llama}/lib", "-lllama", "-lggml", "-lggml-base"]
    shared = ["-shared", "-fPIC", "-l:libOpenCL.so.1", "-ldl"]
    for source, output, flags in (
        ("decode", program, includes + links),
        ("preload", preload, shared),
    ):
        command = ["c++", "-std=c++17", HERE / f"{source}.cpp", "-o", output, *flags]
        subprocess.run(command, check=True)

    def decode(path, **named):
        settings = [f"{name}={value}" for name, value in named.items() if name.islower()]
        variables = {name: value for name, value in named.items() if name.isupper()}
        # Only the first run would probe, and tests compare the counts of several.
        variables.setdefault("MLGO_PROBE", 0)
        logits.write_bytes(b"")
        done = run(program, path, logits, *settings, LD_PRELOAD=preload, **variables)
        values = np.fromfile(logits, np.float32).reshape(-1, VOCABULARY)
        return Decoded(done.returncode, done.stderr, values)

    return decode
