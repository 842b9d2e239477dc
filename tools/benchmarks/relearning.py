"""Learns some shapes, then learns them again from that file, several times over.

The later runs start with no measurements and have little to find, so an honest interval holds 1.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import mlgo

SHAPES = "m,n,k,count\n1,384,384,40\n24,384,384,24\n24,1536,384,6\n64,64,32,72\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", help="default: four small ones")
    parser.add_argument("--device")
    parser.add_argument("--mlgo-file", help="the trees that the first run is to beat")
    parser.add_argument("--mode", default="normal")
    parser.add_argument("--rhs", default="changing")
    parser.add_argument("--first-budget", default="60s")
    parser.add_argument("--budget", default="15s", help="of each later run")
    parser.add_argument("--runs", type=int, default=10)
    given = parser.parse_args()
    logging.getLogger("mlgo").setLevel(logging.ERROR)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "shapes.csv").write_text(SHAPES)
        shapes, first = given.shapes or folder / "shapes.csv", folder / "0.mlgo"
        common = {"device": given.device, "mode": given.mode, "rhs": given.rhs, "folds": 0}
        held = 0
        for run in range(given.runs + 1):
            learned = mlgo.learn(
                shapes,
                output=folder / f"{run}.mlgo",
                mlgo_file=first if run else given.mlgo_file,
                budget=given.budget if run else given.first_budget,
                **common,
            )
            for gain in learned.gains:
                low, high = gain.interval
                print(
                    f"{f'again {run}' if run else 'first':8} {gain.rhs}: {gain.geomean:.3f} "
                    f"({low:.3f} to {high:.3f}), {gain.changed} of {gain.shapes} shapes changed, "
                    f"{learned.search.share:.0%} of the search",
                    flush=True,
                )
            held += run > 0 and all(it.interval[0] <= 1 <= it.interval[1] for it in learned.gains)
    print(f"The interval held 1 in {held} of {given.runs} runs")


if __name__ == "__main__":
    main()
