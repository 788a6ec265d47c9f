# shellcheck shell=bash
# For the tests of HIPSHIM_FAST.

# shellcheck source=lit-tests/speed/helpers.sh
. "$PROJECT/lit-tests/speed/helpers.sh"

# use_fast: turns the fast mode on, with any fall-back an error.
use_fast() { export HIPSHIM_FAST=1 HIPSHIM_STRICT=1 HIPSHIM_CACHE=$WORK/cache; }

# lenient COMMAND...: a fall-back is no error.
lenient() { HIPSHIM_STRICT=0 "$@"; }

# plainly COMMAND...: with no speed-up. Clang's leftovers stay out of TMPDIR.
plainly() { TMPDIR=$HOME HIPSHIM_FAST=0 HIPSHIM_CACHE=0 "$@"; }

# decisions COMMAND...: compiles, and prints what the cache did for each pass, sorted, as in
# `device codegen hit, device header miss, host codegen miss, host header miss`.
decisions() {
    rm -f "$HOME/log"
    settle
    HIPSHIM_LOG=$HOME/log "$@"
    sed -nE 's/.*(device|host) (pass|link).*: (.* (hit|miss))$/\1 \3/p' "$HOME/log" |
        sort | paste -s -d , | sed 's/,/, /g'
}

# says_as_plain COMMAND...: its messages, which stay in fast.err, are those of the plain compile.
# Prints its decisions.
says_as_plain() {
    plainly "$@" --split-compile=1 2>plain.err
    decisions "$@" 2>fast.err
    diff <(without_colours plain.err) <(without_colours fast.err) >&2
}

without_colours() { sed 's/\x1b\[[0-9;]*m//g' "$1"; }

# stubborn NAME: prints a kernel on one line, with a loop that the optimiser cannot unroll.
stubborn() {
    echo "__global__ void $1(int *p, int n) { _Pragma(\"unroll\") for (int i = 0; i < n; i++) {" \
        'if (p[i] == 3) break; p[i] = i; __syncthreads(); if (p[i + 1]) return; } }'
}

# builds_as_plain COMMAND...: the fast mode gives the plain compile's functions, messages and
# dependencies, and the same bytes with an empty cache as with a full one.
builds_as_plain() {
    settle
    plainly build_as plain "$@"
    hipshim cache --clear >/dev/null
    build_as cold "$@"
    cache_says hits back_ends.hits | equals '0 0'
    hipshim cache --reset >/dev/null
    build_as warm "$@"
    cache_says misses back_ends.misses | equals '0 0'

    cmp cold.o warm.o
    for name in cold warm; do
        diff plain.err $name.err
        same_text plain.list $name.list
    done
    for name in plain warm; do functions_in $name.o "$@" >$name.code; done
    grep -q s_endpgm plain.code
    diff plain.code warm.code >code.diff || fail "$(cut -c -300 code.diff | head)"
}

# splits_as_plain COMMAND...: in groups, it gives the plain compile's kernels, variables, messages and
# dependencies, and the same bytes with an empty cache, a full one, and one job at a time.
splits_as_plain() {
    settle
    plainly build_as plain "$@"
    hipshim cache --clear >/dev/null
    HIPSHIM_SPLIT=8 HIPSHIM_LOG=$WORK/cold.log HIPSHIM_JOBS=1 build_as cold "$@"
    hipshim cache --reset >/dev/null
    HIPSHIM_SPLIT=8 build_as warm "$@"
    cache_says misses back_ends.misses | equals '0 0'

    grep -q 'kernels in . groups' cold.log
    cmp cold.o warm.o
    for name in cold warm; do
        diff plain.err $name.err
        same_text plain.list $name.list
    done
    for name in plain warm; do
        HIPSHIM_TEST_TOOLS=$TOOLS "$PROJECT/lit-tests/tools/kernels.sh" $name.o >$name.kernels
    done
    same_text plain.kernels warm.kernels
}

# image_of OBJECT: writes its only code object to the file `image`.
image_of() {
    /usr/lib/llvm-22/bin/llvm-objdump --offloading "$1" >/dev/null
    mv "$1".*gfx* image
}

# functions_in OBJECT ARGUMENT...: the functions of an object that was compiled with the arguments.
# Relocatable device code has its instructions only once it is linked.
functions_in() {
    local linked=$1
    if [[ $* == *-fgpu-rdc* ]]; then
        linked=$1.so
        plainly hipcc -shared "$1" -o "$linked"
    fi
    "$PROJECT/lit-tests/tools/functions.sh" "$1" "$linked"
}

# fails_as_plain COMMAND...: the errors must be the plain compile's, with an empty cache and a full one.
fails_as_plain() {
    settle
    plainly exits 1 "$@" --split-compile=1 >plain.err
    for _ in cold warm; do
        exits 1 "$@" >fast.err
        same_text plain.err fast.err
    done
}

# text_in OBJECT WORD: prints the strings in the object that have the word.
text_in() { strings "$1" | grep -F "$2" | sort -u; }

# same_again COMMAND...: the command must compile to the bytes of first.o, with no message.
same_again() {
    local object=k$BASHPID.o
    silent "$@" -o "$object"
    cmp first.o "$object"
    rm "$object"
}

damage_all() {
    local file
    for file; do damage "$file"; done
}

# sources_with_own_headers COUNT: writes own1.hip and so on, which share no precompiled header.
sources_with_own_headers() {
    local number
    for number in $(seq "$1"); do
        write "own$number.hip" "#define MARK $number" '#include <hip/hip_runtime.h>'
    done
    settle
}

# mark_of COMMAND...: the command must compile the host pass of k.hip, a copy of marked.hip. Prints its mark.
mark_of() {
    settle
    silent "$@"
    readelf -sW k.o | grep -ow 'mark[0-9]'
}

# at_gate PIPE COMMAND...: runs the command while a reader waits at the pipe, which then becomes an
# empty file.
at_gate() {
    exec 8>"$1"
    "${@:2}"
    rm "$1"
    touch "$1"
    exec 8>&-
}

# same_dependencies COMMAND...: the dependency file must be clang's own, with an empty cache and a full one.
same_dependencies() {
    plainly "$@" -MF plain.d
    for _ in cold warm; do
        "$@" -MF fast.d
        same_text plain.d fast.d
    done
}

# mark_and_outcome COMMAND...: the command must compile the host pass of k.hip, a copy of marked.hip. Prints the
# mark in the object and what became of its precompiled header, as in `mark1 hit`.
mark_and_outcome() {
    local before after
    before=$(cache_says hits misses)
    mark_of "$@" | tr '\n' ' '
    after=$(cache_says hits misses)
    case $((${after% *} - ${before% *})),$((${after#* } - ${before#* })) in
    1,0) echo hit ;;
    0,1) echo miss ;;
    *) fail "hits and misses went from $before to $after" ;;
    esac
}

# edit_keeping_date FILE SED_SCRIPT: changes the file in place, and puts its date back.
edit_keeping_date() {
    cp -p "$1" "$HOME/saved"
    sed "$2" "$HOME/saved" >"$1"
    touch -r "$HOME/saved" "$1"
}

# three_at_once COMMAND...: three copies start together, and all succeed.
three_at_once() {
    local id ids=()
    for _ in 1 2 3; do
        "$@" &
        ids+=($!)
    done
    for id in "${ids[@]}"; do wait "$id"; done
}

# damage FILE: changes the byte in its middle.
damage() {
    local middle=$(($(stat -c %s "$1") / 2))
    dd if="$1" bs=1 skip=$middle count=1 status=none | LC_ALL=C tr '\0-\377' '\1-\377\0' |
        dd of="$1" bs=1 seek=$middle conv=notrunc status=none
}

# room_for COUNT FILE: sets LIMIT to the size of COUNT and a half such files.
room_for() {
    local bytes
    bytes=$(stat -c %s "$2")
    export LIMIT=$((bytes * $1 + bytes / 2))
}

# holds_at_most BYTES: the cache must not be larger than BYTES.
holds_at_most() {
    local bytes
    bytes=$(cache_says bytes)
    [ "$bytes" -le "$1" ] || fail "the cache holds $bytes bytes"
}

# fill_cache COUNT: makes a cache with that many old entries of generated code.
fill_cache() (
    mkdir -p "$HIPSHIM_CACHE"
    cd "$HIPSHIM_CACHE" || exit
    mkdir -m 700 "headers-v1-$UID"
    cd "headers-v1-$UID" || exit
    printf 'shards/%02x\n' {0..255} | xargs mkdir -p
    seq "$1" | awk '{ printf "shards/%02x/%d.out shards/%02x/%d.json\n", $1 % 256, $1, $1 % 256, $1 }' |
        xargs touch -d yesterday
)

# cache_calls_below COUNT COMMAND...: fewer than COUNT of the command's system calls may name the cache.
cache_calls_below() {
    local calls
    strace -f -y -e trace=%file -o "$HOME/trace" "${@:2}"
    calls=$(grep -c "$HIPSHIM_CACHE" "$HOME/trace")
    [ "$calls" -lt "$1" ] || fail "$calls calls name the cache"
}

# kill_reader_of PIPE: kills the first process that opens the pipe. A later reader would wait for ever.
kill_reader_of() {
    exec 8>"$1"
    eventually kill_other_holder "$1"
    exec 8>&-
}

kill_other_holder() {
    local link
    for link in /proc/[0-9]*/fd/*; do
        [[ $link -ef $1 && ${link##*/} != 8 ]] || continue
        link=${link#/proc/}
        kill -KILL "${link%%/*}"
        return
    done
    return 1
}

# with_own_linker CLANG [PLACE]: chooses a copy of the loaded clang, with the lld of CLANG beside it.
with_own_linker() {
    if [ ! -d llvm ]; then
        mkdir -p llvm/bin
        ln -s "$LLVM/../lib" llvm/
        ln -s "$LLVM"/* llvm/bin/
        cp --remove-destination "$LLVM"/{clang,clang-linker-wrapper} llvm/bin/
        ln -sf clang llvm/bin/clang++
    fi
    ln -sf "$(llvm_of "$1")/lld" "${2:-llvm/bin/ld.lld}"
    export HIP_CLANG_PATH=$WORK/llvm/bin
}

linker_of() { grep -aom 1 'LLD [0-9]*' "$1"; }

# links_as_plain COMMAND...: the command must link `program`, with the plain link's bytes and messages. Prints how
# many of its device links were served, and how many were missed.
links_as_plain() {
    plainly "$@" 2>plain.err
    mv program plain
    hipshim cache --reset >/dev/null
    "$@" 2>fast.err
    cmp plain program
    diff <(without_temporaries <plain.err) <(without_temporaries <fast.err) >&2
    cache_says back_ends.hits back_ends.misses
}

# link_fails_as_plain COMMAND...: prints its messages, which are the plain link's but for temporary names.
link_fails_as_plain() {
    plainly exits 1 "$@" | without_temporaries >plain.err
    exits 1 "$@" | without_temporaries | tee fast.err
    diff plain.err fast.err >&2
}

without_temporaries() { sed -E 's,/[^ ]*/([^ /]*)-[0-9a-f]{6}\.,\1.,g'; }
