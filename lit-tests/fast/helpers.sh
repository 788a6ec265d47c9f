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

# decisions ARGUMENT...: compiles, and prints what the cache did for each pass, sorted, as in
# `device codegen hit, device header miss, host codegen miss, host header miss`.
decisions() {
    rm -f "$HOME/log"
    settle
    HIPSHIM_LOG=$HOME/log hipcc "$@"
    sed -nE 's/.*(device|host) (pass|link).*: (.* (hit|miss))$/\1 \3/p' "$HOME/log" |
        sort | paste -s -d , | sed 's/,/, /g'
}

# builds_as_plain ARGUMENT...: the fast mode gives the plain compile's functions, messages and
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

# functions_in OBJECT ARGUMENT...: the functions of an object that was compiled with the arguments.
# Relocatable device code has its instructions only once it is linked.
functions_in() {
    local holder=$1
    if [[ $* == *-fgpu-rdc* ]]; then
        holder=$1.so
        plainly hipcc -shared "$1" -o "$holder"
    fi
    "$PROJECT/lit-tests/tools/functions.sh" "$1" "$holder"
}

# fails_as_plain ARGUMENT...: the errors are the plain compile's, cold and warm.
fails_as_plain() {
    settle
    plainly exits 1 hipcc "$@" >plain.err
    for _ in cold warm; do
        exits 1 hipcc "$@" >fast.err
        same_text plain.err fast.err
    done
}

# text_in OBJECT WORD: prints the strings in the object that have the word.
text_in() { strings "$1" | grep -F "$2" | sort -u; }

# same_again [FLAG]...: compiles k.hip to the bytes of first.o, with no message.
same_again() {
    local object=k$BASHPID.o
    silent hipcc --offload-arch=gfx900 -cuid=x -c k.hip -o "$object" "$@"
    cmp first.o "$object"
    rm "$object"
}

damage_all() {
    local file
    for file; do damage "$file"; done
}

# build_own_headers COUNT: compiles that many sources for the host, each with a header of its own.
build_own_headers() {
    local number
    for number in $(seq "$1"); do
        write "own$number.hip" "#define MARK $number" '#include <hip/hip_runtime.h>'
    done
    settle
    for number in $(seq "$1"); do hipcc --cuda-host-only -c "own$number.hip"; done
}

# mark_built: compiles the host pass of k.hip, a copy of marked.hip, and prints its mark.
mark_built() {
    settle
    silent hipcc --cuda-host-only -I"$WORK/early" -c k.hip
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

# same_dependencies FLAG...: for the host pass of k.hip, the file is clang's own, cold and warm.
same_dependencies() {
    plainly hipcc --cuda-host-only -c k.hip -MF plain.d "$@"
    for _ in cold warm; do
        hipcc --cuda-host-only -c k.hip -MF fast.d "$@"
        same_text plain.d fast.d
    done
}
