#!/usr/bin/env bash
# Usage: tools/systems.sh [CHECK...]
# The checks of other systems, which are too long for CI. It starts from a bare Debian 12 on x86-64.
#   libcxx   Clang and libc++, with OpenCL loaded at run time
#   windows  mingw-w64, then tests and products under Wine
#   aarch64  Products on 64-bit Arm's PoCL under QEMU, with OpenCL in Android's places
#   macos    The libraries and all of src/os compile for macOS. Needs micromamba
#   clblast  CLBlast's own GEMM test programs, on mlgo. MLGO_BUILD_DIR may name a shared build
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

work=$PWD/build/systems
export MLGO_CACHE_DIR=$work/kernel-cache

# build NAME PRESET 'TARGET...' [SETTING...]: without optimisation, which would take far longer.
build() {
  local targets
  read -ra targets <<<"$3"
  cmake --preset "$2" -B "$work/$1" --log-level=WARNING -DCMAKE_BUILD_TYPE=None "${@:4}"
  cmake --build "$work/$1" --target "${targets[@]}"
}

# expect PATTERN COMMAND...: the command succeeds, and prints a line that matches.
expect() {
  local output status=0
  output=$("${@:2}" 2>&1) || status=$?
  printf '$ %s\n%s\n' "${*:2}" "$output"
  ((status == 0)) && grep -qE "$1" <<<"$output"
}

fails() { ! "$@"; }

# verify_products PROGRAM...
verify_products() {
  local dtype
  for dtype in f32 f16 qasymm8; do
    expect '^Verified: all' "$@" run 33 70 45 --dtype "$dtype" --verify
  done
}

run_suites() { ctest --test-dir "$work/$1" --output-on-failure --no-tests=error -R "$2"; }

check_libcxx() {
  need_packages clang libc++-dev libc++abi-dev
  local mlgo=$work/libcxx/bin/mlgo
  build libcxx libcxx 'mlgo_cli heuristics_tests tests/loader/all tests/compatibility/all' \
    -DBUILD_SHARED_LIBS=ON
  run_suites libcxx '^(heuristics|loader_.*|compatible_.*)$'
  if ldd "$mlgo" "$work/libcxx/lib/libmlgo.so" | grep -E 'libOpenCL|libstdc'; then return 1; fi
  verify_products "$mlgo"
}

check_windows() {
  need_packages g++-mingw-w64-x86-64-posix wine wine64
  export WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  local mlgo=(wine "$work/windows/bin/mlgo.exe") files="$work/windows/größe 行列"
  build windows windows all -DBUILD_SHARED_LIBS=ON
  wineboot --init
  WINEPATH=$work/windows/bin run_suites windows .

  rm -rf "$files"
  mkdir "$files"
  cp heuristics/sm90.mlgo "$files"
  local query=(query 512 768 768 --ip sm90 --mlgo-file "$files/sm90.mlgo")
  expect 'größe 行列/sm90.mlgo' "${mlgo[@]}" "${query[@]}"
  export MLGO_CACHE_DIR=$files/cache
  # Wine's OpenCL.dll passes calls on to the host's drivers.
  MLGO_RECORD=$files/shapes.csv verify_products "${mlgo[@]}"
  expect '^33,70,45,' cat "$files/shapes.csv"
  expect 'mlgo-kernel' ls "$MLGO_CACHE_DIR"
  expect '^Index' "${mlgo[@]}" check "$files/sm90.mlgo"
  printf 'm,n,k\r\n33,70,45\r\n' >"$files/one.csv"
  expect 'Found best result' "${mlgo[@]}" tune --shapes "$files/one.csv" --mode rapid --budget 60s \
    -o "$files/times.jsonl"
  wineserver --wait
}

# Unpacks Debian's arm64 packages and all that they need, with an apt state of their own.
unpack_arm64() {
  local root=$1 state=$1/apt deb
  [[ ! -e $root/unpacked ]] || return 0
  mkdir -p "$state"/{lists,archives}/partial
  : >"$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends "${@:2}"
  for deb in "$state"/archives/*.deb; do dpkg -x "$deb" "$root"; done
  rm -r "$state"
  touch "$root/unpacked"
}

check_aarch64() {
  need_packages g++-aarch64-linux-gnu qemu-user
  local root=$work/arm64-root layer=$work/aarch64/layer place
  local libraries=$root/usr/lib/aarch64-linux-gnu
  local first_platform=(qemu-aarch64 -L "$root" "$work/aarch64/tests/loader/first_platform")
  unpack_arm64 "$root" pocl-opencl-icd ocl-icd-libopencl1
  build aarch64 aarch64 'mlgo first_platform' -DMLGO_LOAD_OPENCL=ON
  aarch64-linux-gnu-g++ -std=c++17 -Iinclude -include src/loader/functions.h examples/layer.cpp \
    "$work/aarch64/lib/libmlgo.a" -o "$layer"

  # QEMU looks for a file in the root first, but PoCL finds its own only from its real path.
  export OCL_ICD_VENDORS=$libraries/libpocl.so.2 POCL_CACHE_DIR=$work/pocl-cache
  # PoCL links each kernel, here with the cross compiler's linker.
  LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-gcc -print-libgcc-file-name)")
  export LIBRARY_PATH COMPILER_PATH=/usr/aarch64-linux-gnu/bin

  # The ICD loader loses its usual name, and poses as each Android vendor's library.
  rm -rf "$root"/{vendor,system} "$libraries/libOpenCL.so.1"
  expect 'no OpenCL library loads' fails "${first_platform[@]}"
  for place in system/vendor/lib64/libPVROCL.so vendor/lib64/{egl/libGLES_mali.so,libOpenCL.so}; do
    rm -rf "$root"/{vendor,system}
    install -D "$libraries"/libOpenCL.so.1.* "$root/$place"
    expect '^platform: .*PoCL' "${first_platform[@]}"
  done
  expect '^right' qemu-aarch64 -cpu cortex-a72 -L "$root" "$layer"
}

check_macos() {
  local zig=$work/zig
  [[ -x $zig/bin/zig ]] || {
    micromamba create -y -q -p "$zig" --override-channels -c conda-forge zig_impl_linux-64=0.15
    ln -s x86_64-conda-linux-gnu-zig "$zig/bin/zig"
  }
  mkdir -p "$work/zig-bin"
  ln -sf "$zig/bin/zig" "$work/zig-bin"
  export PATH=$work/zig-bin:$PATH ZIG_GLOBAL_CACHE_DIR=$work/zig-cache
  build macos release 'mlgo mlgo_os_programs_layer' --toolchain "$PWD/cmake/zig-macos.cmake" \
    -DMLGO_BUILD_TESTS=OFF
}

check_clblast() {
  need_packages clblast-tests libclblast-dev
  local lib=${MLGO_BUILD_DIR:-$work/native}/lib preload=$work/clblast_preload.so routine
  [[ -n ${MLGO_BUILD_DIR:-} ]] ||
    build native release mlgo -DBUILD_SHARED_LIBS=ON -DMLGO_BUILD_TOOLS=OFF -DMLGO_BUILD_TESTS=OFF
  c++ -std=c++17 -Wall -Wextra -Wno-missing-field-initializers -shared -fPIC -Iinclude \
    tests/clblast/preload.cpp -L"$lib" -Wl,-rpath,"$(realpath "$lib")" -lmlgo -lOpenCL -o "$preload"
  for routine in xgemm xgemmbatched xgemmstridedbatched; do
    LD_PRELOAD=$preload "clblast_test_$routine" >"$work/clblast.log" ||
      { cat "$work/clblast.log" && return 1; }
    echo "clblast_test_$routine"
    grep -E 'test\(s\)' "$work/clblast.log"
    if grep -qE '[1-9][0-9]* test\(s\) failed' "$work/clblast.log"; then return 1; fi
    grep -E '^mlgo ran [1-9]' "$work/clblast.log"
  done
}

checks=(libcxx windows aarch64 macos clblast)
(($# == 0)) || checks=("$@")
for check in "${checks[@]}"; do
  if ! declare -F "check_$check" >/dev/null; then
    echo "There is no check '$check'" >&2
    exit 2
  fi
done

need_toolchain
need_packages libgtest-dev libgmock-dev
mkdir -p "$work"
verdicts=()
for check in "${checks[@]}"; do
  start=$SECONDS verdict=passed
  # On the left of `||`, bash would carry on past a failed command within the check.
  ("check_$check") &
  wait $! || verdict=FAILED
  verdicts+=("$(printf '%-10s %s in %d s' "$check" "$verdict" $((SECONDS - start)))")
done
printf '%s\n' "${verdicts[@]}"
[[ ${verdicts[*]} != *FAILED* ]]
