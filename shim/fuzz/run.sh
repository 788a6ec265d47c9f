#!/usr/bin/env bash
# Fuzzes each named parser, or all six, for FUZZ_SECONDS (default: 300) each. Needs cargo-fuzz.
set -euo pipefail
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- arguments response_file version_file bitcode_header fat_binary parcel

mkdir -p corpus/{arguments,response_file,version_file,bitcode_header,fat_binary,parcel}
printf '%s\0' --offload-arch=gfx900:xnack+,gfx1030 -Xarch_device -ffast-math -fgpu-rdc -x c -- k.cpp libd.a >corpus/arguments/seed
printf '\xFF\xFEa\0 \0"\0b\0\\\0"\0' >corpus/response_file/seed
printf 'HIP_VERSION_%s\n' MAJOR=6 'MINOR = 2 # c' PATCH=1 'GITHASH="a"' >corpus/version_file/seed
printf 'BC\xC0\xDE\x35\x14\0\0\x05\0\0\0\x62\x0C\x30\x24\x4A\x59\xBE\x66\x9D\xFB\xB4\x9F\x0B\x51\x80\x4C' >corpus/bitcode_header/seed
printf '\x14\0\0\0\x95\xA11\xC4\x01c\xA1i\x91\xA6Output\x91\x92\x90\x02ab' >corpus/parcel/seed
cut -f 1 ../src/clang/options.tsv | grep -E 'offload|gpu|hip|rocm|Xarch|math|wave|code-obj|^-.$' | sed 's/.*/"&"/' >corpus/options.dict

# The parsers hold no unsafe code, and without a sanitizer stable Rust will do.
for target in "$@"; do
    options=("-max_total_time=${FUZZ_SECONDS:-300}" -max_len=1024)
    [ "$target" != arguments ] || options+=(-dict=corpus/options.dict)
    if [ "$target" = fat_binary ]; then
        ./fat-binary-seeds.sh corpus/fat_binary
        options+=(-max_len=32768 -timeout=10)
    fi
    HIPSHIM_BITCODE=explicit cargo fuzz run --sanitizer none --fuzz-dir . "$target" -- "${options[@]}"
done
