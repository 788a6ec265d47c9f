#!/usr/bin/env bash
# Installs a real toolchain for HIP_PLATFORM=nvidia: nvcc from conda-forge, and HIP's headers from
# Debian 13. Debian 12's headers are too old for any CUDA that conda-forge has.
set -euo pipefail
# shellcheck source=lit-tests/setup/common.sh
. "$(dirname "$0")/common.sh"

cuda() {
    conda_create "$1" cuda-version=12.9 cuda-nvcc-impl cuda-profiler-api cuda-driver-dev cuda-cuobjdump
}
once cuda cuda

hip_headers() {
    unpack_from_suite trixie "$1" libamdhip64-dev
    # HIP's CMake package insists on it.
    mkdir "$1/usr/bin"
}
once hip-nvidia hip_headers
