#!/usr/bin/env bash
# Installs every tool of every tier, on Debian 12. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"

"$here/distro.sh"

packages=(librocprim-dev llvm-19 llvm-22 libclang-22-dev libclang-rt-16-dev libclang-rt-19-dev
    libclang-rt-22-dev clangd-19 meson autoconf automake libtool lmod fish tcl
    patchelf shellcheck python3-venv unzip git man-db time libopenmpi-dev openmpi-bin)
# A clang-offload-bundler with no llvm-objcopy beside it looks for one on PATH.
packages+=(llvm)
packages+=(redis-server wine wine64 gcc-mingw-w64-x86-64-win32)
# A fat binary that Debian built.
packages+=(librocrand1)
for major in 14 15 16 19 22; do
    packages+=("clang-$major" "lld-$major" "clang-tools-$major")
done
apt_install "${packages[@]}"

python_tools() {
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet 'cmake>=4,<5' 'maturin>=1.9,<2'
}
once python python_tools

conda_tools() { conda_create "$1" sccache powershell; }
once conda-tools conda_tools

# One of these mostly compiles, and the other mostly downloads.
"$here/windows.sh" &
windows=$!
trap 'kill $windows' EXIT
"$here/rocm6.sh"
trap - EXIT
wait $windows
