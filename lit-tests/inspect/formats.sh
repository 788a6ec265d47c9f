# shellcheck shell=bash
# Makes files with device code, for the tests of `hipshim inspect` and for the fuzzer.

# compile OUTPUT TARGETS [ARGUMENT]...: plain clang's object of $SOURCE, or else of tiny.cpp.
compile() {
    local targets position=(-fPIC)
    [[ $* != *-windows-* ]] || position=()
    IFS=, read -ra targets <<<"$2"
    mkdir -p "$(dirname "$1")"
    "$LLVM/clang++" -x hip -nogpuinc -nogpulib -O2 "${position[@]}" -I "$SRC" \
        -c "${SOURCE:-$SRC/tiny.cpp}" "${targets[@]/#/--offload-arch=}" -o "$1" "${@:3}"
}

# little_endian SIZE NUMBER: prints it as that many bytes.
little_endian() {
    local place
    for ((place = 0; place < $1; place++)); do
        printf %b "\\x$(printf %x $(($2 >> 8 * place & 255)))"
    done
}

# messagepack WORD...: prints each as a value. {N and [N start a map and an array of N entries.
messagepack() {
    local word
    for word; do
        case $word in
        '{'*) little_endian 1 $((0x80 + ${word:1})) ;;
        '['*) little_endian 1 $((0x90 + ${word:1})) ;;
        [0-9]*) little_endian 3 $((0xcd | word & 0xff00 | (word & 255) << 16)) ;;
        *) little_endian 2 $((0xd9 | ${#word} << 8)) && printf %s "$word" ;;
        esac
    done
}

# kpack_archive FILE TARGET KEY...: an archive with a real code object under each of the keys.
kpack_archive() {
    local key size
    compile "$HOME/code" "$2" --cuda-device-only --no-gpu-bundle-output
    size=$(stat -c %s "$HOME/code")
    mkdir -p "$(dirname "$1")"
    {
        printf 'KPAK\1\0\0\0' && little_endian 8 $((64 + size)) && head -c 48 /dev/zero
        cat "$HOME/code"
        messagepack '{3' compression_scheme none blobs '[1' '{2' offset 64 size "$size" toc "{$(($# - 2))"
        for key in "${@:3}"; do messagepack "$key" '{1' "$2" '{1' ordinal 0; done
    } >"$1"
}

# kpack_library FILE SEARCH_PATH [CLANG_ARGUMENT]...: a library with two bundles, k#0 and k#1.
kpack_library() {
    local names=(.rocm_kpack_ref .hipFatBinSegment)
    [[ $1 != *.dll ]] || names=(.kpackrf .hipFatB)
    messagepack '{2' kernel_name k kpack_search_paths '[1' "$2" >map
    write moved.s ".section ${names[0]},\"a\"" '.incbin "map"' ".section ${names[1]},\"a\"" \
        '.ascii "HIPK"; .long 1; .quad 0, 0' '.ascii "HIPK"; .long 1; .quad 0, 1'
    mkdir -p "$(dirname "$1")"
    "$LLVM/clang" -shared -nostdlib -fuse-ld=lld "${@:3}" moved.s -o "$1"
}

# repack_offloading OBJECT FORMAT: compresses the new driver's section with LLVM's own tool.
repack_offloading() {
    "$LLVM/llvm-offload-binary" --compress "--compression-format=$2" -o packed \
        "--image=file=$1,triple=amdgpu9.0a-amd-amdhsa,arch=gfx90a,kind=hip"
    "$LLVM/llvm-objcopy" --update-section=.llvm.offloading=packed "$1"
}
