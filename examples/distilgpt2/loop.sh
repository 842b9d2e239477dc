#!/usr/bin/env bash
# Usage: examples/distilgpt2/loop.sh FOLDER [BUDGET]
# Records distilgpt2's shapes, tunes for BUDGET (default 2m), trains, and runs with the new trees.
set -euo pipefail
folder=${1:?name a folder for the shapes, the measurements and the trees}
generate=(python3 "$(dirname "$0")/generate.py" --check)
mkdir -p "$folder"
rm -f "$folder/shapes.csv"

echo "== Before"
MLGO_RECORD="$folder/shapes.csv" "${generate[@]}"

echo "== Tune and train"
mlgo tune --shapes "$folder/shapes.csv" --budget "${2:-2m}" -o "$folder/measurements.jsonl"
mlgo train "$folder/measurements.jsonl" -o "$folder/distilgpt2.mlgo"

echo "== After"
"${generate[@]}" --mlgo-file "$folder/distilgpt2.mlgo"
