#!/usr/bin/env bash
# Usage: tools/lint.sh [FOLDER...]
# Runs clang-format, ruff, mypy, shellcheck and clang-tidy on the folders, or on everything.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

need_toolchain
need_linters
folders=("${@:-.}")
status=0

# check PATTERN COMMAND...: runs the command on the folders' files whose names match.
check() {
  git ls-files --cached --others --exclude-standard -- "${folders[@]}" |
    { grep -E "$1" || true; } | xargs --no-run-if-empty "${@:2}" || status=1
}

# Parsing headers is most of clang-tidy's work, so it reads each folder as one translation unit.
tidy() {
  local build="$PWD/build/lint" folder
  cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DMLGO_BUILD_PYTHON=ON -DMLGO_BUILD_EXAMPLES=ON \
    -DCMAKE_CXX_EXTENSIONS=OFF >/dev/null || return
  for folder in "${folders[@]}"; do
    folder=$(realpath "$folder")
    sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" |
      grep -F -e "$folder/" -e "$build${folder#"$PWD"}/" || true
  done | sort -u |
    xargs --no-run-if-empty -n 1 -P "$CMAKE_BUILD_PARALLEL_LEVEL" \
      clang-tidy -p "$build" --quiet --config-file=.clang-tidy \
      --header-filter="^$PWD/(include|src|tools|tests|examples)/" \
      --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-ignored-optimization-argument
}

check '\.(c|h|cpp|hpp|cl)$' clang-format --dry-run --Werror
check '\.pyi?$' ruff check --quiet
check '\.pyi?$' ruff format --check --quiet
check '^python/.*\.pyi?$' mypy --no-error-summary
check '\.sh$|^\.ci/' shellcheck --external-sources
tidy || status=1
exit "$status"
