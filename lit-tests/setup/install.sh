#!/usr/bin/env bash
# Installs every tool that the tests use, on Debian 12. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"

packages=(libamdhip64-dev rocm-device-libs hipcc librocprim-dev g++ make llvm-19 llvm-19-tools
    libclang-22-dev libclang-rt-16-dev libclang-rt-19-dev libclang-rt-22-dev clangd-19
    cmake ninja-build meson autoconf automake libtool ccache lmod fish tcl
    patchelf shellcheck python3-venv unzip git man-db time)
for major in 14 15 16 19 22; do
    packages+=("clang-$major" "lld-$major" "clang-tools-$major")
done
apt_install "${packages[@]}"

conda_runtime() { conda_create "$1" hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3; }
once conda-rocm conda_runtime

conda_tools() { conda_create "$1" sccache powershell; }
once conda-tools conda_tools

python_tools() {
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet 'cmake>=4,<5' 'maturin>=1.9,<2'
}
once python python_tools

# HIP 6.4's headers and AMD's C++ hipcc. That hipcc needs its own suite's C library.
debian_testing() {
    unpack_from_suite forky "$1" libamdhip64-dev hipcc libc6 libstdc++6 libgcc-s1
    local libs=$1/usr/lib/x86_64-linux-gnu program
    for program in hipcc hipconfig; do
        patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" \
            --force-rpath --set-rpath "$libs" "$1/usr/bin/$program"
    done
}
once debian-testing debian_testing

# A working ROCm 6 root without a compiler, from the parts above.
rocm6() {
    local runtime=$TOOLS/conda-rocm/lib testing=$TOOLS/debian-testing/usr library
    mkdir -p "$1/lib" "$1/include" "$1/share" "$1/amdgcn"
    cp -r "$testing/include/hip" "$1/include/"
    cp -r "$testing/share/hip" "$1/share/"
    cp -r "$runtime/amdgcn/bitcode" "$1/amdgcn/"
    library=$(readlink -f "$runtime/libamdhip64.so")
    cp "$library" "$1/lib/libamdhip64.so.6"
    patchelf --force-rpath --set-rpath "$runtime" "$1/lib/libamdhip64.so.6"
    ln -s libamdhip64.so.6 "$1/lib/libamdhip64.so"
    # That runtime needs a newer C++ library than Debian 12's.
    ln -s "$runtime/libstdc++.so.6" "$1/lib/libstdc++.so.6"
    ln -s libstdc++.so.6 "$1/lib/libstdc++.so"
}
once rocm6 rocm6

"$here/windows.sh"
