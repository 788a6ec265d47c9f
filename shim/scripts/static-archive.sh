#!/usr/bin/env bash
# Builds a Linux archive of statically linked programs, with manual pages and shell completions.
# Usage: static-archive.sh [OUTPUT_DIR]   (default: dist). Prints the archive's path.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
output=${1:-dist}
programs=(hipcc hipcxx hipconfig hipshim)

# Naming the target keeps the flag away from build scripts and macros, which cannot be static.
target=$(rustc -vV | sed -n 's/^host: //p')
RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static" \
    cargo build --quiet --release --locked --manifest-path "$project/Cargo.toml" --target "$target"
built=${CARGO_TARGET_DIR:-$project/target}/$target/release

name=hipshim-$("$built/hipshim" --version | cut -d ' ' -f 2)-${target%%-*}-linux
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
share=$staging/$name/share
mkdir -p "$staging/$name/bin" "$output" \
    "$share"/{man/man1,doc/hipshim,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
for program in "${programs[@]}"; do
    cp "$built/$program" "$staging/$name/bin/"
    "$built/hipshim" man "$program" >"$share/man/man1/$program.1"
done
"$built/hipshim" completions bash >"$share/bash-completion/completions/hipshim"
"$built/hipshim" completions zsh >"$share/zsh/site-functions/_hipshim"
"$built/hipshim" completions fish >"$share/fish/vendor_completions.d/hipshim.fish"
cp -r "$project"/{README.md,CHANGELOG.md,LICENSE,docs} "$share/doc/hipshim/"
tar --owner=0 --group=0 -czf "$output/$name.tar.gz" -C "$staging" "$name"
echo "$output/$name.tar.gz"
