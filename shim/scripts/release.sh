#!/usr/bin/env bash
# Builds the files of a release: the static archive, the wheel, the Windows programs, and their checksums.
# It needs the tools of lit-tests/setup/install.sh.
#
# Usage: release.sh TAG OUTPUT_DIR
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$project/lit-tests/setup/common.sh"

stop() {
    echo "release.sh: $1" >&2
    exit 1
}

[ $# -eq 2 ] || stop "usage: release.sh TAG OUTPUT_DIR"
tag=$1
output=$(realpath -m "$2")
manifest=$project/shim/Cargo.toml
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$manifest")

[ "$tag" = "v$version" ] || stop "the tag is $tag, but shim/Cargo.toml has the version $version"
grep -Fqx "## $version" "$project/CHANGELOG.md" || stop "CHANGELOG.md has no section for $version"
[ -e "$TOOLS/windows-sysroot" ] || stop "the tools are missing; run lit-tests/setup/install.sh"
mkdir -p "$output"
# The checksums cover the whole directory.
[ -z "$(ls -A "$output")" ] || stop "$output is not empty"

say "the static archive"
"$project/shim/scripts/static-archive.sh" "$output" >/dev/null

say "the wheel"
"$TOOLS/python/bin/maturin" build --quiet --release --manifest-path "$manifest" --out "$output"

say "the Windows programs"
target=x86_64-pc-windows-gnu
CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=--sysroot=$TOOLS/windows-sysroot \
    cargo build --quiet --release --locked --manifest-path "$manifest" --target $target
built=${CARGO_TARGET_DIR:-$project/target}/$target/release
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
name=hipshim-$version-x86_64-windows
mkdir -p "$staging/$name/bin"
cp "$built"/{hipcc,hipcxx,hipconfig,hipshim}.exe "$staging/$name/bin/"
cp -r "$project"/{README.md,CHANGELOG.md,LICENSE,docs} "$staging/$name/"
"$TOOLS/python/bin/python" -m zipfile --create "$output/$name.zip" "$staging/$name"

cd "$output"
sha256sum hipshim-* >SHA256SUMS
cat SHA256SUMS
