#!/usr/bin/env bash
# Runs the C++ tests, the program and the Python extension under AddressSanitizer and UBSan.
# Run tools/test.sh first: it installs what this needs.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
need_packages libclang-rt-dev
export PATH="$PWD/.venv/bin:$PATH"

cmake --preset asan --log-level=WARNING
cmake --build --preset asan
ctest --preset asan

export MLGO_PROGRAM="$PWD/build/asan/bin/mlgo"
export MLGO_CACHE_DIR="$PWD/build/kernel-cache"
# The usual status of a finding is 1, which a test of bad input expects.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
# As in the preset: the leak check can misread a loaded driver's thread-local storage, and crash.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export LSAN_OPTIONS="suppressions=$PWD/tests/driver_leaks.txt:print_suppressions=0"

# Python is not built with the sanitizer, which must be loaded first and needs the C++ runtime to
# follow exceptions. The interpreter does not free all its memory, so leaks are not looked for.
runtimes="$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")"
runtimes+=" $(clang -print-file-name=libstdc++.so)"
in_python() {
  LD_PRELOAD="$runtimes" \
    ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" PYTHONPATH="$PWD/build/asan/python" "$@"
}

pytest --quiet tests/cli
# A finding ends the process, so what pytest had captured from the descriptors would be lost.
# The other tests of training reach the same bindings, and take minutes.
in_python pytest --quiet --capture=sys tests/runtime \
  tests/training/test_{defaults,heuristics_class,readers}.py
