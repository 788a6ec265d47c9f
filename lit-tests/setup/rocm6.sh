#!/usr/bin/env bash
# Assembles a second, newer ROCm from Debian testing's headers and conda-forge's runtime and device
# libraries. Debian testing moves, so this checks that the parts still fit. install.sh runs it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"
# shellcheck source=lit-tests/setup/toolchain.sh
. "$here/toolchain.sh"

conda_runtime() { conda_create "$1" hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3; }
once conda-rocm conda_runtime

# HIP's headers and AMD's C++ hipcc. That hipcc needs its own suite's C library.
debian_testing() {
    unpack_from_suite forky "$1" libamdhip64-dev hipcc libc6 libstdc++6 libgcc-s1
    local libs=$1/usr/lib/x86_64-linux-gnu program
    for program in hipcc hipconfig; do
        patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" \
            --force-rpath --set-rpath "$libs" "$1/usr/bin/$program"
    done
}
once debian-testing debian_testing

testing=$TOOLS/debian-testing/usr
runtime=$TOOLS/conda-rocm/lib
root=$TOOLS/rocm6
headers_major=$(version_field "$testing" MAJOR)
library=$(soname "$runtime/libamdhip64.so")
llvm=$(bitcode_llvm /usr/lib/llvm-19/bin/llvm-bcanalyzer "$runtime/amdgcn/bitcode")
clang=/usr/lib/llvm-$llvm/bin/clang++

stop() {
    misfit rocm6 "$1" "choose matching versions in lit-tests/setup/rocm6.sh and install.sh, then \
remove conda-rocm, debian-testing and rocm6 from $TOOLS"
}
if [ "$library" != "libamdhip64.so.$headers_major" ]; then
    stop "Debian testing's headers are of HIP $headers_major, but conda-forge's runtime is $library"
fi
if [ ! -x "$clang" ]; then
    stop "LLVM $llvm wrote conda-forge's device libraries, but no clang $llvm is installed"
fi

# A ROCm root without a compiler.
assemble() {
    mkdir -p "$1/lib" "$1/include" "$1/share" "$1/amdgcn"
    cp -r "$testing/include/hip" "$1/include/"
    cp -r "$testing/share/hip" "$1/share/"
    cp -r "$runtime/amdgcn/bitcode" "$1/amdgcn/"
    cp -L "$runtime/$library" "$1/lib/"
    patchelf --force-rpath --set-rpath "$runtime" "$1/lib/$library"
    ln -s "$library" "$1/lib/libamdhip64.so"
    # That runtime needs a newer C++ library than Debian 12's.
    ln -s "$runtime/libstdc++.so.6" "$1/lib/libstdc++.so.6"
    ln -s libstdc++.so.6 "$1/lib/libstdc++.so"
}
once rocm6 assemble

require_working "$clang" "$root"
record_facts rocm6 "$root" "$root/lib" "$root/amdgcn/bitcode" "$llvm"
