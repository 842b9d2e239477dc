"""Times `mlgo train` on more and more shapes: python tools/benchmarks/training.py [SHAPES...]

The timings come from a toy model of a GPU, with noise, so that any number of shapes can be had.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

BLOCKS = list(product((1, 2, 4, 8), (1, 2, 3, 4, 8), (4, 16)))
WORK_GROUPS_AT_ONCE = 528


def write_table(path: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    m, n, k = (2 ** rng.uniform((0, 4, 4), 14, (count, 3))).astype(int).T
    with path.open("w") as table:
        print("ip,m,n,k,config,time_us", file=table)
        for m0, n0, k0 in BLOCKS:
            waves = np.ceil(np.ceil(m / (4 * m0)) * np.ceil(n / (32 * n0)) / WORK_GROUPS_AT_ONCE)
            step = 20 + k0 * (m0 * n0 + 3 * (m0 + n0))
            times = (5 + waves * np.ceil(k / k0) * step / 500) * rng.lognormal(0, 0.03, count)
            config = f'"Native:{{m0: {m0}, n0: {n0}, k0: {k0}, }}"'
            for row in zip(m, n, k, times, strict=True):
                print("toy,{},{},{},{},{:.2f}".format(*row[:3], config, row[3]), file=table)


def main() -> None:
    print("| Shapes | Wall time, s | CPU time, s | Peak memory, MiB |\n| --- | --- | --- | --- |")
    for count in map(int, sys.argv[1:] or (1000, 3000, 10000)):
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "timings.csv"
            write_table(table, count)
            command = [sys.executable, "-m", "mlgo", "train", str(table), "-o", f"{folder}/f.mlgo"]
            start = time.perf_counter()
            child = subprocess.Popen(command, stdout=sys.stderr)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"training on {count} shapes failed")
        cpu, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        print(f"| {count:,} | {wall:.0f} | {cpu:.0f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
