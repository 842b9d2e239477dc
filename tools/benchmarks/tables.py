"""Turns `mlgo bench --json` reports into the tables and the plot of docs/performance.md.

Usage: python tools/benchmarks/tables.py FOLDER PLOT.png

FOLDER holds reports named RUN.FILE.json, one for each run and shapes file.
"""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from mlgo._core import SHAPE_CLASSES

_HEAVY_US = 20
_PLOTTED = {"f32": "F32", "f16": "F16", "qasymm8_signed": "int8"}


@dataclass(frozen=True)
class Race:
    file: str
    kind: str
    shape: str
    flops: float
    peer_us: float
    gain: float


def read(folder: Path) -> dict[tuple[str, str], list[Race]]:
    races = defaultdict(list)
    for path in sorted(folder.glob("*.*.json")):
        run, file = path.stem.split(".")
        for row in json.loads(path.read_text())["rows"]:
            m, n, k, b = (row[size] for size in "mnkb")
            shape = f"{m}×{n}×{k}" + (f"×{b}" if b > 1 else "")
            ours = row["us"].pop("mlgo")
            for peer, us in row["us"].items():
                race = Race(file, row["class"], shape, 2 * m * n * k * b, us, us / ours)
                races[run, peer].append(race)
    return races


def print_table(races: dict[tuple[str, str], list[Race]]) -> None:
    files = sorted({race.file for each in races.values() for race in each})
    columns = ["Run", "Peer", *files, *SHAPE_CLASSES, "heavy", "Worst shape"]
    print(f"| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    for (run, peer), each in races.items():
        groups = [[race for race in each if race.file == file] for file in files]
        groups += [[race for race in each if race.kind == kind] for kind in SHAPE_CLASSES]
        groups.append([race for race in each if race.peer_us > _HEAVY_US])
        means = [
            f"{geometric_mean(r.gain for r in group):.2f}" if group else "" for group in groups
        ]
        worst = min(each, key=lambda race: race.gain)
        print(f"| {' | '.join([run, peer, *means])} | {worst.gain:.2f}, {worst.shape} |")


def plot(races: dict[tuple[str, str], list[Race]], path: Path) -> None:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    panels = figure.subplots(1, len(_PLOTTED), sharey=True)
    for axes, (run, title) in zip(panels, _PLOTTED.items(), strict=True):
        for kind in SHAPE_CLASSES:
            chosen = [race for race in races[run, "cublaslt"] if race.kind == kind]
            axes.loglog([r.flops for r in chosen], [r.gain for r in chosen], ".", label=kind)
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=title, xlabel="2·M·N·K·B")
        axes.minorticks_off()
        axes.set_yticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4"])
    panels[0].set_ylabel("cuBLASLt's time over ours")
    panels[0].legend(ncols=3, loc="lower right", fontsize="small")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    found = read(Path(sys.argv[1]))
    print_table(found)
    plot(found, Path(sys.argv[2]))
