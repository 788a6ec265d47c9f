#!/usr/bin/env bash
# Builds a program with a hipcc on the newest ROCm, and inspects it. This is for the release profile, since
# the other tests use unoptimised builds, which are linked without LTO.
#
# Usage: smoke.sh HIPCC HIPSHIM
set -euo pipefail
hipshim=$(realpath "${2:?usage: smoke.sh HIPCC HIPSHIM}")
hipcc=$(realpath "$1")
cd "$(dirname "$0")/.."
# shellcheck source=lit-tests/setup/common.sh
. lit-tests/setup/common.sh
# shellcheck source=lit-tests/helpers/toolchains.sh
. lit-tests/helpers/toolchains.sh

use_hip rocm7+newest
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT

"$hipcc" --short-version | grep "^$RELEASE"
"$hipcc" --version | grep "clang version $CLANG"
HIPSHIM_FAST=1 HIPSHIM_STRICT=1 "$hipcc" --offload-arch=gfx1100 inputs/sources/half.hip -o "$HOME/program"
"$HOME/program"
"$hipshim" inspect --gpu gfx1100 "$HOME/program"
