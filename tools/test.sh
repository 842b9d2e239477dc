#!/usr/bin/env bash
# Installs what is missing, builds, and runs the GoogleTest and pytest suites on the result.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages libgtest-dev libgmock-dev libbenchmark-dev oclgrind clang locales
need_toolchain
install_mlgo test MLGO_BUILD_TESTS=ON

export MLGO_BUILD_DIR="$PWD/build/main" MLGO_PROGRAM="$PWD/build/main/bin/mlgo"
export MLGO_CACHE_DIR="$PWD/build/kernel-cache"

# The kernel tests spend minutes in the driver's compiler, on one core, so pytest runs meanwhile.
status=0
ctest --test-dir "$MLGO_BUILD_DIR" --output-on-failure --no-tests=error \
  --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" &>build/ctest.log &
pytest --quiet --numprocesses="$CMAKE_BUILD_PARALLEL_LEVEL" --dist=loadfile || status=1
echo "Waiting for the C++ tests" >&2
wait $! || status=1
cat build/ctest.log
exit "$status"
