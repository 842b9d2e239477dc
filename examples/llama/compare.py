"""Runs llama-bench on mlgo and on a peer by turns, and prints the medians.

Options that it does not know go to llama-bench.
"""

import argparse
import json
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

KEPT = ["gpu_info", "cpu_info", "devices", "flash_attn", "n_prompt", "n_gen", "n_depth"]


def measure(program: str, model: Path, device: str, options: list[str]) -> list[dict[str, Any]]:
    command = [program, "--model", str(model), "--device", device, "--output", "jsonl", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{done.stderr}llama-bench failed on {device} with {model}")
    return [
        {"model": model.name, **{key: row[key] for key in KEPT}, "samples_ts": row["samples_ts"]}
        for row in map(json.loads, done.stdout.splitlines())
    ]


def name_of(row: dict[str, Any]) -> str:
    name = f"pp{row['n_prompt']}" if row["n_prompt"] else f"tg{row['n_gen']}"
    return name + (f" after {row['n_depth']}" if row["n_depth"] else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--peer", default="none", help="a device, or 'none' for the CPU back end")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--program", default="build/llama/bin/llama-bench")
    parser.add_argument("--keep", type=argparse.FileType("a"), help="adds each run to this file")
    arguments, options = parser.parse_known_args()

    print(f"| Model | Test | mlgo | {arguments.peer} | Ratio |\n" + "| --- " * 5 + "|")
    for model in arguments.models:
        speeds: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for _ in range(arguments.runs):
            for side, device in enumerate(["MLGO0", arguments.peer]):
                for row in measure(arguments.program, model, device, options):
                    # Not the mean, as a back end's first repetition may still be warming up.
                    speeds[name_of(row)][side].append(statistics.median(row["samples_ts"]))
                    if arguments.keep:
                        print(json.dumps(row), file=arguments.keep, flush=True)
        for test, sides in speeds.items():
            ours, theirs = map(statistics.median, sides)
            cells = [model.stem, test, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}×"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
