#!/usr/bin/env bash
# Usage: tools/fuzz.sh [SECONDS [NAME...]]
# Runs each fuzzer of tests/fuzz, or the named ones, for SECONDS (default 10). Needs Clang.
# An input that breaks one is left in build/fuzz: add it to tests/fuzz/seeds with the fix.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-10}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename -s _fuzzer.cpp tests/fuzz/*_fuzzer.cpp)

cmake -S tests/fuzz -B build/fuzz -G Ninja --log-level=WARNING \
  -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ >/dev/null
cmake --build build/fuzz --target "${names[@]/%/_fuzzer}"

for name in "${names[@]}"; do
  corpus=build/fuzz/corpus/$name log=build/fuzz/$name.log
  options=(-seed=1 -max_total_time="$seconds" -max_len=4096 -timeout=10
    -artifact_prefix="build/fuzz/$name-")
  [[ -f tests/fuzz/$name.dict ]] && options+=(-dict="tests/fuzz/$name.dict")
  mkdir -p "$corpus"
  if ! "build/fuzz/${name}_fuzzer" "${options[@]}" "$corpus" "tests/fuzz/seeds/$name" 2>"$log"; then
    tail -n 60 "$log" >&2
    exit 1
  fi
  echo "$name: $(tail -n 1 "$log")"
done
