#!/usr/bin/env bash
# Makes, in the current folder, the floor and some installs whose clang is a program that only exits.
# Usage: stub-installs.sh REAL_ROOT, where REAL_ROOT gives the headers and the device libraries.
set -euo pipefail
real_root=$1

echo 'int main(void) { return 0; }' | cc -O2 -x c - -o stub
STUB=$PWD/stub rustc --edition 2024 -O -C lto -C panic=abort -C strip=symbols "$(dirname "$0")/floor.rs"
touch k.cpp

# stub_llvm PREFIX VERSION
stub_llvm() {
    mkdir -p "$1/bin" "$1/lib/clang/$2"
    cp stub "$1/bin/clang"
    ln -s clang "$1/bin/clang++"
}

mkdir -p amd/opt/rocm
cp -a "$real_root"/* amd/opt/rocm
stub_llvm amd/opt/rocm/lib/llvm 19

stub_llvm newer 22

stub_llvm debian/usr/lib/llvm-15 15.0.6
ln -s /usr/include /usr/share debian/usr
ln -s /usr/lib/*-linux-gnu debian/usr/lib
