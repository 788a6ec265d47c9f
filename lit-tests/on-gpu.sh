#!/usr/bin/env bash
# Builds the programs of inputs/projects/numbers with the hipcc on PATH, runs them on this
# machine's GPU, and checks their results. It leaves them in the current directory.
#
# Usage: HIP_PLATFORM=nvidia on-gpu.sh [TARGET], where TARGET is sm_90 or the like. Without one, it
# is the machine's GPU. Exits with 77 when all is built but there is no GPU.
set -euo pipefail
sources=$(cd "$(dirname "$0")/../inputs/projects/numbers" && pwd)
target=${1:-native}

build() { hipcc --offload-arch="$target" -std=gnu++17 -Wall "$@"; }

echo "building for $target"
hipcc --offload-arch="$target" -DLINE=2,3 "$sources/line.hip" "$sources/expected.c" -o program

build -fgpu-rdc -c "$sources/callee.cpp"
build -fgpu-rdc "$sources/caller.cpp" callee.o -o separate

build -fPIC -shared "$sources/squares.cpp" -Wl,-soname,libsquares.so.1 -o libsquares.so.1
c++ -c "$sources/library_user.cpp"
# shellcheck disable=SC2016 # $ORIGIN is for the loader
build library_user.o libsquares.so.1 '-Wl,-rpath,$ORIGIN' -o library

build --genco "$sources/squares.cpp" -o squares.module
build "$sources/module_user.cpp" -o module

failures=0
for name in program separate library module; do
    status=0
    "./$name" || status=$?
    case $status in
    0) echo "ok: $name" ;;
    77) exit 77 ;;
    *) echo "FAILED: $name" && failures=$((failures + 1)) ;;
    esac
done
[ $failures -eq 0 ]
