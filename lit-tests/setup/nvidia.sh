#!/usr/bin/env bash
# Installs a real toolchain for HIP_PLATFORM=nvidia: nvcc from conda-forge, and HIP's headers from
# Debian 13. Debian 12's headers are too old for any CUDA that conda-forge has.
set -euo pipefail
# shellcheck source=lit-tests/setup/common.sh
. "$(dirname "$0")/common.sh"

packages=(cuda-nvcc-impl cuda-profiler-api cuda-driver-dev cuda-cuobjdump)

cuda_12() { conda_create "$1" cuda-version=12.9 "${packages[@]}"; }
once cuda cuda_12

# Debian's HIP is too old for CUDA 13, so those tests do not include hip_runtime.h.
cuda_13() { conda_create "$1" cuda-version=13.0 "${packages[@]}" cuda-nvrtc-dev; }
once cuda-13 cuda_13

hip_headers() {
    unpack_from_suite trixie "$1" libamdhip64-dev
    # HIP's CMake package insists on it.
    mkdir "$1/usr/bin"
}
once hip-nvidia hip_headers
