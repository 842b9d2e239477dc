#!/usr/bin/env bash
# Usage: tools/spills.sh [PATTERN]
# Compiles the shipped leaves for AMD's and Intel's GPUs, and fails where one spills its
# registers. It needs no GPU. Run tools/test.sh first.
# PATTERN picks among the tests, as in 'NoShippedLeaf/gfx*'.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages clang-19 intel-opencl-icd
rocm=$PWD/build/rocm
[[ -d $rocm ]] ||
  micromamba create --quiet --yes --prefix "$rocm" --channel conda-forge --no-deps rocm-device-libs=6.4.3

MLGO_ROCM_BITCODE=$rocm/lib/amdgcn/bitcode \
  "${MLGO_BUILD_DIR:-build/main}/tests/gemm/gemm_tests" --gtest_filter="Compilers/Spills.${1:-*}"
