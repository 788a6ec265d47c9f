#!/usr/bin/env bash
# On Debian: installs HIP if it is missing, builds hipshim, then compiles and runs a sample kernel.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=lit-tests/setup/common.sh
. lit-tests/setup/common.sh

# Rust needs a linker. The clang to install is the one that Debian's own hipcc depends on.
apt_install g++ libamdhip64-dev rocm-device-libs
major=$(apt-cache depends hipcc | sed -n 's/.*Depends: clang-\([0-9]*\)$/\1/p' | head -n 1)
apt_install "clang${major:+-$major}" "lld${major:+-$major}" "clang-tools${major:+-$major}"

say "building hipshim"
cargo build --release --locked
built=${CARGO_TARGET_DIR:-target}/release

say "compiling inputs/sources/hello.hip for gfx900 and gfx1030"
"$built/hipcc" --offload-arch=gfx900,gfx1030 inputs/sources/hello.hip -o "$built/hello"
"$built/hello"
say "the programs are in $built"
