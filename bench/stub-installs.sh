#!/usr/bin/env bash
# Makes, in the current directory, the floor and some installs whose compiler is a program that only exits.
# Usage: stub-installs.sh TOOLS, where TOOLS has the real headers and device libraries.
set -euo pipefail
tools=$1
real_root=$tools/rocm6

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

# As AMD ships it: behind a link, with config files, a target list and a hipcc of its own.
shipped=shipped/opt/rocm-6.4.0
mkdir -p shipped/opt
cp -a amd/opt/rocm "$shipped"
ln -s rocm-6.4.0 shipped/opt/rocm
mkdir -p "$shipped/bin"
cp stub "$shipped/bin/hipcc"
printf '%s\n' gfx90a gfx942 >"$shipped/bin/target.lst"
echo @rocm.cfg | tee "$shipped/lib/llvm/bin/clang.cfg" >"$shipped/lib/llvm/bin/clang++.cfg"
printf '%s\n' -Wl,--enable-new-dtags "--rocm-path='<CFGDIR>/../../..'" -frtlib-add-rpath \
    >"$shipped/lib/llvm/bin/rocm.cfg"

stub_llvm newer 22

stub_llvm debian/usr/lib/llvm-15 15.0.6
ln -s /usr/include /usr/share debian/usr
ln -s /usr/lib/*-linux-gnu debian/usr/lib

# NVIDIA's packages, beside the host's real gcc.
cuda=nvidia/usr/local/cuda-12.9
mkdir -p "$cuda/bin" nvidia/opt
cp stub "$cuda/bin/nvcc"
cp "$tools/cuda/bin/nvcc.profile" "$cuda/bin"
ln -s "$tools"/cuda/targets/*/include "$cuda/include"
ln -s "$tools"/cuda/targets/*/lib "$cuda/lib64"
ln -s cuda-12.9 nvidia/usr/local/cuda
ln -s "$tools/hip-nvidia/usr" nvidia/opt/rocm
