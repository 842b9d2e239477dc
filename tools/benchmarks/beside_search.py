"""Scores the trees in use beside a fresh search, on shapes that they were not trained on.

The search picks each shape's winner, among the kernels that read the weights as the trees pack
them. Both are then timed again by turns, since the time that made a winner flatters it.
"""

import argparse
import csv
import json
import subprocess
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


def search(program: str, dtype: str, budget: str, files: list[str], folder: Path) -> Any:
    """The tuner's report. One that the folder already has is used again."""
    report = folder / "search.json"
    if not report.exists():
        options = ["--dtype", dtype, "--rhs", "constant", "--keep-layout", "--budget", budget]
        output = str(folder / "search.jsonl")
        tuned = answer_of(program, "tune", *options, "-o", output, "--shapes", *files)
        report.write_text(json.dumps(tuned))
    return json.loads(report.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("program", "dtype", "budget"):
        parser.add_argument(name)
    parser.add_argument("shapes", nargs="+")
    parser.add_argument("--keep", help="a folder for the search, to score other trees beside it")
    given = parser.parse_args()
    program, dtype, files = given.program, given.dtype, given.shapes
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(given.keep or scratch)
        folder.mkdir(parents=True, exist_ok=True)
        tuned = search(program, dtype, given.budget, files, folder)
        calls = [
            {**best, "shape": [best[size] for size in "mnkb"], "transposed": [False, False]}
            for best in tuned["best"]
        ]
        path = folder / "calls.json"
        path.write_text(json.dumps(calls))
        answers = answer_of(program, "compare", str(path), "--dtype", dtype, f"--rounds={_ROUNDS}")
        (folder / "compared.json").write_text(json.dumps(answers))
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
