#!/usr/bin/env bash
# Installs whatever the tests need (on Debian 12) and runs them. Here a missing tool is a failure.
set -euo pipefail
cd "$(dirname "$0")/.."
lit-tests/setup/install.sh
HIPSHIM_TEST_TIERS=stub,distro,matrix cargo test --locked "$@"
