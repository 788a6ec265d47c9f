#!/usr/bin/env bash
# Installs the tools of the distro tier from apt, on Debian or Ubuntu. Safe to run again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"
# shellcheck source=lit-tests/setup/toolchain.sh
. "$here/toolchain.sh"

# The hipcc package brings the device libraries and their clang, whose names differ between
# releases. HIP's CMake files also insist that its programs exist.
if ! apt_install hipcc libamdhip64-dev g++ make cmake ninja-build ccache; then
    say "HIP is packaged from Debian 12 and from Ubuntu 24.04 (in universe) on"
    exit 1
fi

# needed_by_hipcc REGEX: the first such package among hipcc's dependencies.
needed_by_hipcc() {
    dpkg-query -W -f='${Depends}' hipcc | tr -s ' ,' '\n' | sed -nE "/^$1\$/p" | sed -n 1p
}

# dir_of FILE PACKAGE: where the package put that file.
dir_of() { dpkg-query -L "$2" | sed -n "s|/$1\$||p" | sed -n 1p; }

advice="lit-tests/setup/distro.sh needs to learn this distribution's packages"
clang=$(needed_by_hipcc 'clang-[0-9]+')
libraries=$(needed_by_hipcc 'rocm-device-libs(-[0-9]+)?')
if [ -z "$clang" ] || [ -z "$libraries" ]; then
    misfit distro "the hipcc package names no clang or no device libraries" "$advice"
fi

major=${clang#clang-}
apt_install "llvm-$major" "lld-$major" "clang-tools-$major"
bitcode=$(dir_of ocml.bc "$libraries")
producer=$(bitcode_llvm "/usr/lib/llvm-$major/bin/llvm-bcanalyzer" "$bitcode")
if [ "$producer" != "$major" ]; then
    misfit distro "hipcc uses clang $major, but LLVM $producer wrote $bitcode" "$advice"
fi

record_facts distro /usr "$(dir_of libamdhip64.so libamdhip64-dev)" "$bitcode" "$major"
