#!/usr/bin/env bash
# Runs a directory's hipcc and hipshim on the newest ROCm. It is for the release profile, since the other
# tests use unoptimised builds, which are linked without LTO.
#
# Usage: smoke.sh DIR
set -euo pipefail
programs=$(realpath "${1:?usage: smoke.sh DIR}")
cd "$(dirname "$0")/.."
# shellcheck source=lit-tests/setup/common.sh
. lit-tests/setup/common.sh
# shellcheck source=lit-tests/helpers/toolchains.sh
. lit-tests/helpers/toolchains.sh

use_hip rocm7+newest
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
PATH=$programs:$PATH

hipcc --short-version | grep "^$RELEASE"
hipcc --version | grep "clang version $CLANG"
hipshim doctor
HIPSHIM_FAST=1 hipcc --offload-arch=gfx1100 inputs/sources/half.hip -o "$HOME/program"
"$HOME/program"
hipshim inspect --gpu gfx1100 "$HOME/program"
