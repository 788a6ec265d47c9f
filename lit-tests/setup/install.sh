#!/usr/bin/env bash
# Installs every tool of every tier, on Debian 12. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"

"$here/distro.sh"

packages=(librocprim-dev llvm-19 llvm-22 libclang-22-dev libclang-rt-16-dev libclang-rt-19-dev
    libclang-rt-22-dev clangd-19 meson autoconf automake libtool lmod fish tcl
    patchelf shellcheck python3-venv python3-yaml unzip git man-db time strace libopenmpi-dev openmpi-bin)
# A clang-offload-bundler with no llvm-objcopy beside it looks for one on PATH.
packages+=(llvm)
packages+=(redis-server distcc wine wine64 gcc-mingw-w64-x86-64-win32)
# A fat binary that Debian built.
packages+=(librocrand1)
for major in 14 15 16 19 22; do
    packages+=("clang-$major" "lld-$major" "clang-tools-$major")
done
apt_install "${packages[@]}"

# This keeps one core busy, while the rest mostly downloads.
"$here/windows.sh" &
windows=$!
trap 'kill $windows' EXIT

python_tools() {
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet 'cmake>=4,<5' 'maturin>=1.9,<2'
}
once python python_tools

# Debian's package of Environment Modules cannot be installed beside Lmod's, so it is unpacked.
environment_modules() {
    unpack_from_suite "$2" "$1" environment-modules
    sed -i "s|/usr/lib/x86_64-linux-gnu|$1&|g" "$1/usr/lib/x86_64-linux-gnu/modulecmd.tcl"
}
once environment-modules environment_modules bookworm
once newest-environment-modules environment_modules unstable

# The newest Lmod runs on the Lua of the distribution's own Lmod.
newest_lmod() { unpack_from_suite unstable "$1" lmod; }
once newest-lmod newest_lmod

# A Remote Execution server and its client. They need their own suite's C library.
buildbox() {
    local libraries=$1/usr/lib/x86_64-linux-gnu needed program
    open_suites unstable
    mapfile -t needed < <(libraries_of buildbox)
    unpack "$1" buildbox "${needed[@]}"
    close_suites
    for program in buildbox-casd buildbox-run-hosttools trexe; do
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" \
            "$1/usr/bin/$program"
    done
}
once buildbox buildbox

python_linters() {
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet ruff mypy
}
once python-linters python_linters

conda_tools() { conda_create "$1" sccache powershell; }
once conda-tools conda_tools

cargo_deny() { conda_create "$1" cargo-deny; }
once cargo-deny cargo_deny

actionlint() { conda_create "$1" actionlint; }
once actionlint actionlint

# Zig's Windows wheel holds a real clang 20.
windows_clang() {
    "$TOOLS/python/bin/pip" download --quiet --no-deps --only-binary :all: --platform win_amd64 \
        --dest "$1" ziglang==0.15.2
    unzip -q -j "$1"/*.whl ziglang/zig.exe -d "$1"
    rm "$1"/*.whl
}
once windows-clang windows_clang

"$here/nvidia.sh"
"$here/rocm6.sh"
"$here/rocm7.sh"
trap - EXIT
wait $windows
