"""Looks for cliffs: how much longer a product takes with one more row or column, or at M = 8.

Usage: python tools/benchmarks/cliffs.py [PROGRAM [OPTIONS FOR mlgo bench...]]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

Shape = tuple[int, int, int]

_SIDES = (16, 32, 64, 128, 256, 512, 1024, 2048)
_DEPTH = 1024
# Each RHS is larger than any GPU's L2 cache in F32.
_WEIGHTS = ((14336, 4096), (4096, 14336), (8192, 8192))


def pairs() -> dict[str, list[tuple[Shape, Shape]]]:
    grid = [(m, n) for m in _SIDES for n in _SIDES if m * n >= 1 << 14]
    return {
        "M = 8 over M = 1": [((1, n, k), (8, n, k)) for n, k in _WEIGHTS],
        "one more row": [((m, n, _DEPTH), (m + 1, n, _DEPTH)) for m, n in grid],
        "one more column": [((m, n, _DEPTH), (m, n + 1, _DEPTH)) for m, n in grid],
    }


def measure(program: str, options: list[str], shapes: set[Shape]) -> dict[Shape, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shapes.csv")
        path.write_text("".join(f"{m},{n},{k}\n" for m, n, k in sorted(shapes)))
        command = [program, "bench", "--shapes", str(path), "--json", *options]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{report['device']}, {report['dtype']}, {report['rhs']} RHS")
    return {(row["m"], row["n"], row["k"]): row["us"]["mlgo"] for row in report["rows"]}


def main() -> None:
    program, *options = sys.argv[1:] or ["mlgo"]
    kinds = pairs()
    shapes = {shape for kind in kinds.values() for pair in kind for shape in pair}
    times = measure(program, options, shapes)
    for name, kind in kinds.items():
        ratio, shape = max((times[after] / times[before], after) for before, after in kind)
        print(f"{name}: at worst {ratio:.2f}x, on {'x'.join(map(str, shape))}")


if __name__ == "__main__":
    main()
