#!/usr/bin/env bash
# Prepares a cross toolchain for Windows, and a Wine prefix.
# install.sh runs it, once it has installed the packages.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"

rust_version=$(rustc --version | cut -d ' ' -f 2)

# Rust's standard library is built from source, so that this works where rustup cannot add a target.
# Releases link it too, and their LTO needs its bitcode.
windows_sysroot() {
    local target=x86_64-pc-windows-gnu build
    conda_create "$1" --no-deps "rust-src=$rust_version" "rust-std-x86_64-pc-windows-msvc=$rust_version"
    build=$(mktemp -d)
    RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zforce-unstable-if-unmarked -Cembed-bitcode=yes' \
        cargo build --quiet --release --locked \
        --manifest-path "$1/lib/rustlib/src/rust/library/sysroot/Cargo.toml" \
        --target "$target" --target-dir "$build" --features backtrace,panic-unwind
    mkdir -p "$1/lib/rustlib/$target/lib"
    cp "$build/$target/release/deps/"*.{rlib,rmeta} "$1/lib/rustlib/$target/lib/"
    rm -rf "$build"
}
once "windows-std-$rust_version" windows_sysroot
ln -sfn "windows-std-$rust_version" "$TOOLS/windows-sysroot"

# Wine 8 has no bcryptprimitives.dll, which every Rust program imports.
wine_prefix() {
    WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wineboot -i 2>/dev/null
    WINEPREFIX=$1 wineserver -w
    local library=$1/drive_c/windows/system32/bcryptprimitives.dll
    [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -O2 -o "$library" "$here/process_prng.c" -ladvapi32
}
once wine wine_prefix
