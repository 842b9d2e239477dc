#!/usr/bin/env bash
# Installs an OpenCL driver under DIR, if it is missing, and prints the lines that select it alone.
# Nothing is registered with the system.
#
#   settings=$(tools/drivers.sh NAME DIR) && eval "$settings"
#
# intel    Intel's CPU runtime. Needs micromamba and x86-64.
# pocl7    PoCL 7. Needs micromamba.
# rusticl  Mesa's Rusticl on llvmpipe, posing as a GPU. Needs Debian 12 with apt's lists fetched,
#          cc and libclang-common-15-dev.
set -euo pipefail

if [[ $# != 2 || ! $1 =~ ^(intel|pocl7|rusticl)$ ]]; then
  echo "usage: ${0##*/} intel|pocl7|rusticl DIR" >&2
  exit 2
fi
name=$1
root=$(realpath -m "$2")/$name
vendors=$root/vendors

setting() { printf 'export %s=%q\n' "$1" "$2"; }

from_conda() { micromamba create -y -q -p "$root" --override-channels -c conda-forge "$1"; }

# Unpacks these packages, and whatever they need that the system lacks.
from_debian() {
  local missing deb
  missing=$(apt-get -s --no-install-recommends install "$@" | awk '/^Inst/ && $3 !~ /^\[/ {print $2}')
  mkdir -p "$root/debs"
  # shellcheck disable=SC2086
  (cd "$root/debs" && apt-get download -qq "$@" $missing)
  for deb in "$root"/debs/*.deb; do dpkg -x "$deb" "$root"; done
  rm -r "$root/debs"
}

# Written last, so that an interrupted installation is done again.
register() {
  [[ -e $1 ]] || { echo "$name: $1 was not installed" >&2; exit 1; }
  mkdir -p "$vendors"
  echo "$1" >"$vendors/$name.icd"
}

install_intel() {
  from_conda intel-opencl-rt=2026.2
  register "$(<"$root/etc/OpenCL/vendors/intel-ocl-cpu.icd")"
}

install_pocl7() {
  from_conda pocl-cpu=7.1
  register "$(<"$root/etc/OpenCL/vendors/pocl.icd")"
}

install_rusticl() {
  [[ -d /usr/lib/llvm-15/lib/clang/15.0.6/include ]] ||
    { echo "rusticl: install libclang-common-15-dev, whose path Mesa has built in" >&2; exit 1; }
  from_debian mesa-opencl-icd libclc-15
  # libclc's path is built in too. This sends it to our copy.
  cc -shared -fPIC -O1 -x c - -o "$root/redirect.so" -ldl <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
  va_end(rest);
  char moved[4096];
  const char* root = getenv("RUSTICL_ROOT");
  if (root && !strncmp(path, "/usr/lib/clc/", 13)) {
    snprintf(moved, sizeof moved, "%s%s", root, path);
    path = moved;
  }
  return ((int (*)(const char*, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
C
  register "$(echo "$root"/usr/lib/*/libRusticlOpenCL.so.1)"
}

[[ -s $vendors/$name.icd ]] || "install_$name" >&2

echo 'unset OCL_ICD_FILENAMES'
setting OCL_ICD_VENDORS "$vendors/"
case $name in
  intel)
    # The system's libstdc++ is too old for it, and a C++ program has loaded it first.
    setting LD_PRELOAD "$root/lib/libstdc++.so.6"
    ;;
  rusticl)
    setting LD_LIBRARY_PATH "$(dirname "$(<"$vendors/$name.icd")")"
    setting LD_PRELOAD "$root/redirect.so"
    setting RUSTICL_ROOT "$root"
    setting RUSTICL_ENABLE llvmpipe
    setting RUSTICL_DEVICE_TYPE gpu
    ;;
esac
