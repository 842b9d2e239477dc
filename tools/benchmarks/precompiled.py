"""Shows that a program builds nothing after `mlgo precompile --shapes`, from empty caches.

Usage: python tools/benchmarks/precompiled.py [PROGRAM ARGS...]

Without a program, it runs a small workload of its own with many kinds of call. Exits with status 1
if the program still adds to mlgo's cache or the driver's.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_CACHES = ("MLGO_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")


def workload() -> None:
    import numpy as np

    import mlgo

    rt = mlgo.Runtime()
    slowest = 0.0

    def multiply(*operands: object, **options: object) -> None:
        nonlocal slowest
        start = time.perf_counter()
        rt.gemm(*operands, **options)
        slowest = max(slowest, time.perf_counter() - start)

    dense = rt.pack(np.ones((2048, 768), np.float32).T)
    blocks = rt.pack_blocks(np.zeros((2048, 768 // 32 * 18), np.uint8), "q4_0")
    experts = rt.pack(np.ones((4, 768, 64), np.float16), a_dtype=np.float32)
    for tokens in (*range(1, 40), 200):
        x = np.ones((tokens, 768), np.float32)
        heads = np.ones((12, tokens, 64), np.float32)
        multiply(x, dense, activation="gelu")
        multiply(x, blocks)
        multiply(heads, heads.transpose(0, 2, 1))
        multiply(x[:, None], experts, indices=np.arange(tokens, dtype=np.int32) % 4)
    scale = mlgo.Requantize.from_scale(0.01, 0)
    multiply(np.ones((50, 96), np.uint8), np.ones((96, 70), np.int8), requantize=scale)
    print(f"  its slowest call took {slowest * 1e3:.0f} ms")


def run(title: str, command: list[str], caches: Path, **more: str) -> int:
    """Returns how many compiled kernels it added to the caches."""

    def kernels() -> set[Path]:
        # PoCL also touches small files of its own, which hold no code.
        files = (path for path in caches.rglob("*") if path.is_file())
        return {path for path in files if path.stat().st_size > 0}

    print(title, flush=True)
    before, start = kernels(), time.perf_counter()
    settings = {name: str(caches / name) for name in _CACHES}
    subprocess.run(command, env=os.environ | settings | more, check=True)
    added = len(kernels() - before)
    print(f"  {time.perf_counter() - start:.1f} s, and {added} new files in the caches", flush=True)
    return added


def main(program: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder, record = Path(name), str(Path(name, "record.csv"))
        run("The program, from empty caches", program, folder / "first", MLGO_RECORD=record)
        run(
            "Precompiling, from empty caches",
            ["mlgo", "precompile", "--shapes", record],
            folder / "second",
        )
        return 1 if run("The program, after that", program, folder / "second") else 0


if __name__ == "__main__":
    if sys.argv[1:] == ["--workload"]:
        workload()
    else:
        sys.exit(main(sys.argv[1:] or [sys.executable, __file__, "--workload"]))
