#!/usr/bin/env bash
# Installs the distribution's HIP and clang, then runs the unit tests and the stub and distro tiers.
# Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=lit-tests/setup/common.sh
. lit-tests/setup/common.sh

# Rust needs a linker. With that in place, cargo can build while apt installs the rest.
command -v cc >/dev/null || apt_install gcc libc6-dev
cargo test --quiet --locked --no-run &
build=$!
trap 'kill $build' EXIT
lit-tests/setup/distro.sh
trap - EXIT
wait $build

HIPSHIM_TEST_TIERS=stub,distro cargo test --locked "$@"
