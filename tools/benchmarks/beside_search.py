"""Scores the trees in use beside a fresh search, on shapes that they were not trained on.

Usage: python tools/benchmarks/beside_search.py PROGRAM DTYPE BUDGET SHAPES...

The search picks each shape's winner, among the kernels that read the weights as the trees pack
them. Both are then timed again by turns, since the time that made a winner flatters it.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Any

_ROUNDS = 3


def answer_of(program: str, *arguments: str) -> Any:
    done = subprocess.run([program, *arguments, "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def share_of(answer: dict[str, Any]) -> float:
    """The winner's time over that of the trees' choice."""
    if "before_us" not in answer:
        return 1
    if answer["failure"]:
        raise SystemExit(answer["failure"])
    pairs = zip(answer["before_us"], answer["after_us"], strict=True)
    return float(median(after / before for before, after in pairs))


def main() -> None:
    program, dtype, budget, *files = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--dtype", dtype, "--rhs", "constant", "--keep-layout", "--budget", budget]
        tuned = answer_of(program, "tune", *options, "-o", f"{folder}/r.jsonl", "--shapes", *files)
        calls = [
            {**best, "shape": [best[size] for size in "mnkb"], "transposed": [False, False]}
            for best in tuned["best"]
        ]
        path = Path(folder, "calls.json")
        path.write_text(json.dumps(calls))
        answers = answer_of(program, "compare", str(path), "--dtype", dtype, f"--rounds={_ROUNDS}")
    shares = {
        tuple(call["shape"]): share_of(answer) for call, answer in zip(calls, answers, strict=True)
    }
    print(f"{tuned['device']}, {dtype}; the search: {tuned['search']}")
    for file in files:
        with Path(file).open() as rows:
            shapes = [tuple(int(row[size]) for size in "mnkb") for row in csv.DictReader(rows)]
        own = {shape: shares[shape] for shape in shapes if shape in shares}
        worst = sorted(own, key=own.__getitem__)[:8]
        print(
            f"{file}: geomean {geometric_mean(own.values()):.1%}, "
            f"p5 {quantiles(own.values(), n=20)[0]:.1%}, on {len(own)} of {len(shapes)} shapes; "
            f"the worst: {', '.join(f'{shape} {own[shape]:.0%}' for shape in worst)}"
        )


if __name__ == "__main__":
    main()
