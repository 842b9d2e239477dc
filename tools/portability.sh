#!/usr/bin/env bash
# Runs the self-test and the property test on every OpenCL driver that needs no GPU, and builds
# for other systems. Run tools/test.sh first. Intel's runtime and PoCL 7 come through micromamba.
#
#   tools/portability.sh [intel|pocl7|rusticl|oclgrind|bounded|spills|systems]...
#
# MLGO_BUILD_DIR is the build folder, MLGO_DRIVERS is where drivers are installed, MLGO_DTYPES lists
# the self-test's data types, and GTEST_FILTER picks the property test's kernels.
# shellcheck disable=SC2317  # The steps are called by name.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

build=${MLGO_BUILD_DIR:-build/main}
drivers=${MLGO_DRIVERS:-build/drivers}
logs=build/portability
read -ra dtypes <<<"${MLGO_DTYPES:-f32 f16 qasymm8 f32_q4_0}"
export GTEST_FILTER=${GTEST_FILTER:-Types/*:Kernels/*_Native_F32:Kernels/*_RHS_F16:Kernels/*_Reshaped_QASYMM8:Kernels/*_Reshaped_F32_Q4_0}
export MLGO_CACHE_DIR="$PWD/$logs/kernel-cache"
unset MLGO_DEVICE MLGO_FILE MLGO_POSE

selftests() {
  for dtype in "${dtypes[@]}"; do
    "$@" "$build/bin/mlgo" selftest --dtype "$dtype" --patience 10
  done
}

property_test() { "$@" "$build/tests/gemm/gemm_tests" --gtest_brief=1; }

on_driver() {
  local settings
  settings=$(tools/drivers.sh "$1" "$drivers")
  eval "$settings"
  selftests
  property_test
}

step_intel() {
  on_driver intel
  MLGO_POSE=family=intel selftests
  MLGO_POSE=ip=g76 selftests
}

step_pocl7() { on_driver pocl7; }

step_rusticl() {
  need_packages libclang-common-15-dev
  MLGO_TEST_SIZE=48 on_driver rusticl
}

# The smallest GPU that we expect to meet. Oclgrind exits with 0 whatever it finds.
step_oclgrind() {
  need_packages oclgrind
  # Oclgrind 21.10 misreads optimised or inlined code, and announces extensions that it lacks.
  local options="-cl-opt-disable -Dalways_inline=unused -Ucl_arm_integer_dot_product_int8"
  options+=" -Ucl_arm_integer_dot_product_accumulate_int8"
  local small=(oclgrind --build-options "$options" --local-mem-size 4096 --max-wgsize 32)
  export MLGO_CACHE_DIR=
  {
    selftests "${small[@]}"
    # One long sum takes it minutes. The other drivers check those.
    MLGO_TEST_LONG_SUMS=0 MLGO_TEST_SIZE=20 MLGO_TEST_CASES=4 property_test "${small[@]}" --data-races
  } 2>&1 | tee "$logs/oclgrind.txt"
  ! grep -E '^Invalid (read|write)|data race|divergence' "$logs/oclgrind.txt"
}

step_bounded() { MLGO_MAX_LAUNCH_MFLOP=1 POCL_WORK_GROUP_SPECIALIZATION=0 property_test; }

step_spills() { tools/spills.sh; }

step_systems() { tools/systems.sh; }

steps=("$@")
((${#steps[@]})) || steps=(intel pocl7 rusticl oclgrind bounded spills systems)
for step in "${steps[@]}"; do
  declare -F "step_$step" >/dev/null || { echo "There is no step '$step'" >&2; exit 2; }
done

mkdir -p "$logs"
status=0
for step in "${steps[@]}"; do
  start=$SECONDS
  # In the background, since a condition would turn off `set -e` within the step.
  "step_$step" >"$logs/$step.log" 2>&1 &
  if wait $!; then result=passed; else result="FAILED, see $logs/$step.log" status=1; fi
  echo "$step: $result ($((SECONDS - start)) s)"
done
exit $status
