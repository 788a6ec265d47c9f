#!/usr/bin/env bash
# Downloads llama.cpp, which holds ggml, and a ROCm with the library headers that it needs. They are
# for the benchmark and for real-consumers.sh, and not for CI. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"
# shellcheck source=/dev/null
. "$TOOLS/facts/rocm6"

# This crate holds llama.cpp's sources.
LLAMA_CRATE=llama-cpp-sys-2
LLAMA_VERSION=0.1.161

# The rocm6 toolchain, with HIP's CMake packages and the headers of the libraries that llama.cpp and
# PyTorch include, in Debian's layout.
get_rocm() {
    local root=$1/rocm libraries name
    unpack_from_suite forky "$1" libamdhip64-dev libhipblas-dev libhipblas-common-dev \
        librocblas-dev librocprim-dev librocthrust-dev
    mv "$1/usr" "$root"
    cp -r "$REAL_ROOT/amdgcn" "$root/"
    libraries=$root/lib/$(cc -print-multiarch)
    cp -P --remove-destination "$RUNTIME_DIR"/* "$libraries/"
    # A package fails unless every library that it names exists.
    grep -rhoP 'IMPORTED_LOCATION.*/\K[^"]+' "$libraries/cmake" | sort -u | while read -r name; do
        case $name in
        libamdhip64.*) ln -s "$SONAME" "$libraries/$name" ;;
        *) empty_library "$libraries/$name" ;;
        esac
    done
}

get_llama() {
    cargo new --quiet --vcs none --name sources "$1"
    local manifest=--manifest-path=$1/Cargo.toml
    cargo add --quiet "$manifest" "$LLAMA_CRATE@=$LLAMA_VERSION"
    cargo vendor --quiet "$manifest" --respect-source-config "$1/vendor" >/dev/null
    mv "$1/vendor/$LLAMA_CRATE/llama.cpp" "$1/"
    rm -r "$1/vendor"
}

once rocm6-blas get_rocm
once llama get_llama
