"""Reads the folders that Arm Compute Library's GEMM tuner fills."""

import json
import logging
import math
import re
from pathlib import Path
from statistics import fmean
from typing import Any

from mlgo import _core
from mlgo._errors import Error, ParseError
from mlgo._training.compression import read_bytes
from mlgo._training.files import ARM_SUFFIXES, files_of
from mlgo._training.readers.rows import ForeignRows

_log = logging.getLogger("mlgo")
#: How each benchmark's configs print, and their GEMM type.
_FAMILY_OF = {
    "gemm_native": ("Native", "native"),
    "gemm_reshaped_rhs_only": ("ReshapedOnlyRHS", "reshaped-only-rhs"),
    "gemm_reshaped": ("Reshaped", "reshaped"),
    "gemmlowp_reshaped": ("Reshaped", "reshaped"),
    "gemmlowp_reshaped_rhs_only_fused_output_stage_fixedpoint": (
        "ReshapedOnlyRHS",
        "reshaped-only-rhs",
    ),
}
_MICROSECONDS_IN = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}


def read(root: Path, ip: str | None, rows: ForeignRows) -> None:
    paths = files_of(root)
    if not paths:
        raise Error(f"{root}: the folder holds no *{' or *'.join(ARM_SUFFIXES)} file")
    if ip is None:
        raise Error(f"{root}: Arm's tuner does not record the IP; name it with --ip, such as g76")

    for path in paths:
        try:
            run = json.loads(_core.decode_text(path, read_bytes(path)))
        except (ValueError, RecursionError, ParseError) as error:
            # A benchmark that crashes leaves such a file among thousands of good ones.
            _log.warning("%s: left out, as it is not whole JSON: %s", path, error)
            continue
        try:
            _read_run(run, ip, rows)
        except KeyError as error:
            raise Error(f"{path}: {error} is missing") from error
        except (Error, AttributeError, TypeError, ValueError, OverflowError) as error:
            raise Error(f"{path}: not a result of Arm's GEMM tuner: {error}") from error


def _read_run(run: Any, ip: str, rows: ForeignRows) -> None:
    if len(run["tests"]) != 1:
        raise Error(f"expected one test, saw {len(run['tests'])}")
    [(program, test)] = run["tests"].items()
    benchmark = program.rpartition("benchmark_cl_")[2]
    if benchmark not in _FAMILY_OF:
        raise Error(f"unknown benchmark '{program}'")
    if not (time_us := _time_us(test.get("measurements") or {})):
        return  # The config is unsupported.

    found = re.search(r"--example_args=['\"]?([^\s'\"]+)", run["CommandLine"])
    if not found:
        raise Error("the command line has no --example_args")
    arguments = found[1].split(",")
    numbers = [int(each) for each in arguments if each and not each.startswith("--")]
    options = dict(each.split("=", 1) for each in arguments if "=" in each)

    printed, gemm_type = _FAMILY_OF[benchmark]
    names = _core.config_fields(gemm_type)
    dtype = options.get("--type", "f32").lower()
    if benchmark.startswith("gemmlowp"):
        dtype = "qasymm8"
        numbers += [0] * (len(numbers) == 3 + len(names))  # These have no export_cl_image.
    if dtype not in _core.DATA_TYPES:
        raise Error(f"unknown data type '{dtype}'")
    shape, values = numbers[:4], numbers[4:]
    if len(values) != len(names) or not all(1 <= size <= _core.LARGEST_SIZE for size in shape):
        raise Error(f"expected M,N,K,B,{','.join(names)}, saw '{found[1]}'")
    fields = ", ".join(f"{name}: {value}" for name, value in zip(names, values, strict=True))
    choice = _core.Choice(f"{printed}:{{{fields}}}")
    rows.add(ip, dtype, [[*shape, 1, 0, time_us]], rows.places_of([choice]))


def _time_us(measurements: Any) -> float:
    """The sum of the kernels' means, or 0 if nothing was timed."""
    total = 0.0
    for name, kernel in measurements.items():
        if name.startswith("OpenCLTimer/"):
            if kernel["unit"] not in _MICROSECONDS_IN:
                raise Error(f"unknown unit '{kernel['unit']}'")
            total += fmean(map(float, kernel["raw"])) * _MICROSECONDS_IN[kernel["unit"]]
    if not 0 <= total < math.inf:
        raise Error(f"the time is {total}")
    return total
