#!/usr/bin/env bash
# From a bare Debian or Ubuntu machine to a verified product on the best device, or else on PoCL.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

need_toolchain
install_mlgo ""

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show mlgo devices
show mlgo run 1 3072 768 --verify
show mlgo run 512 3072 768 --verify
printf '\nFor the mlgo program and the Python package: source %q\n' "$PWD/.venv/bin/activate"
