# shellcheck shell=bash
# Sourced by the other scripts. It installs what is missing, and moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A job for each core, and at most one for each 2 GiB: boards have many cores and little memory.
default_jobs=$(awk -v cores="$(nproc)" '/^MemTotal/ {
  most = int($2 / 2097152 + 0.5); print (most < 1 ? 1 : most < cores ? most : cores) }' /proc/meminfo)
export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$default_jobs}"

# need_packages NAME...: Debian's or Ubuntu's packages.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get, so install your system's packages for: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f='${Status} ' "$name" 2>/dev/null) == *" installed "* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# The compiler, the libraries, PoCL as a device that always works, and .venv on the PATH.
need_toolchain() {
  need_packages ca-certificates g++ cmake ninja-build pkg-config ocl-icd-opencl-dev \
    opencl-clhpp-headers pocl-opencl-icd libcli11-dev libfmt-dev nlohmann-json3-dev \
    libutfcpp-dev libfast-float-dev python3-dev python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  export PATH="$PWD/.venv/bin:$PATH"
  pip install --quiet scikit-build-core pybind11
}

# A new release of ruff or mypy finds new faults, so a change of version is a change of ours.
need_linters() {
  need_packages git clang-format clang-tidy shellcheck libgtest-dev libgmock-dev libbenchmark-dev
  pip install --quiet 'ruff==0.17.*' 'mypy==2.5.*'
}

# install_mlgo EXTRAS [CMAKE_VARIABLE=VALUE...]: builds in build/main, and installs into .venv.
install_mlgo() {
  local requirement=".${1:+[$1]}" settings=(BUILD_SHARED_LIBS=ON "${@:2}")
  echo "Building mlgo in build/main. The first time takes a few minutes." >&2
  pip install --quiet --no-build-isolation --config-settings=build-dir=build/main \
    "${settings[@]/#/--config-settings=cmake.define.}" "$requirement"
}
