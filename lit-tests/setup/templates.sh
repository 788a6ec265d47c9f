#!/usr/bin/env bash
# Installs PyTorch and Eigen, whose headers are mostly templates. They are for the benchmark and for
# real-consumers.sh, and not for CI. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"

get_pytorch() { conda_create "$1" python=3.12 pytorch-cpu=2.13 setuptools numpy; }

once pytorch get_pytorch
apt_install libeigen3-dev
