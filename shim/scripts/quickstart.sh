#!/usr/bin/env bash
# On Debian: installs HIP if it is missing, builds hipshim, then compiles and runs a sample kernel.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=lit-tests/setup/common.sh
. lit-tests/setup/common.sh

apt_install g++ libamdhip64-dev rocm-device-libs

say "building hipshim"
cargo build --release --locked
built=${CARGO_TARGET_DIR:-target}/release

# The clang to have is the one whose LLVM wrote the device libraries.
if ! "$built/hipshim" doctor >/dev/null; then
    major=$({ "$built/hipshim" explain 2>/dev/null || true; } | sed -n 's/.*\[LLVM \([0-9]*\)\]$/\1/p')
    apt_install "clang${major:+-$major}" "lld${major:+-$major}" "clang-tools${major:+-$major}"
fi

say "compiling inputs/sources/hello.hip for gfx900 and gfx1030"
"$built/hipcc" --offload-arch=gfx900,gfx1030 inputs/sources/hello.hip -o "$built/hello"
"$built/hello"
say "the programs are in $built"
