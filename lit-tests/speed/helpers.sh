# shellcheck shell=bash
# For the tests of parallel jobs and the header cache.

# small_root DIR: chooses a new root with the loaded toolchain's clang and device libraries,
# whose only header of substance is hip/mark.h. Clang's own HIP headers are still precompiled.
small_root() {
    real_bitcode "$1/amdgcn/bitcode"
    real_llvm "$1/llvm"
    # Only a header with HIP's own include guard is precompiled.
    write "$1/include/hip/hip_runtime.h" '#'{ifndef,define}' HIP_INCLUDE_HIP_HIP_RUNTIME_H' \
        '#include <hip/mark.h>' '#endif'
    cp "$REAL_ROOT/include/hip/hip_version.h" "$SRC/mark.h" "$1/include/hip/"
    mkdir "$1/share"
    cp -r "$REAL_ROOT/share/hip" "$1/share/"
    export ROCM_PATH=$WORK/$1
}

# cache_says FIELD...: prints those fields of `hipshim cache --json`.
cache_says() { hipshim cache --json | json "$@"; }

# The cache does not trust a file that changed within the clock's last tick.
settle() { sleep 0.05; }

# compile_marked [FLAG]...: compiles the host pass of k.hip, a copy of marked.hip. Prints the mark
# in the object and what the cache did, as in `mark1 hit`.
compile_marked() {
    local before after
    before=$(cache_says hits misses)
    settle
    silent hipcc --cuda-host-only -I"$WORK/early" -c k.hip "$@"
    after=$(cache_says hits misses)
    readelf -sW k.o | grep -ow 'mark[0-9]' | tr '\n' ' '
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

# host_pass OBJECT [FLAG]...: compiles the host pass of marked.hip, repeatably and with no message.
host_pass() { silent hipcc --cuda-host-only -cuid=x -c "$SRC/marked.hip" -o "$@"; }

# builds_right [FLAG]...: the host pass gives the bytes of plain.o.
builds_right() {
    local object=k$BASHPID.o
    host_pass "$object" "$@"
    cmp plain.o "$object"
    rm "$object"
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

# room_for COUNT FILE: sets LIMIT to half a file more than that many of its size.
room_for() {
    local bytes
    bytes=$(stat -c %s "$2")
    export LIMIT=$((bytes * $1 + bytes / 2))
}

# holds_at_most BYTES: the cache is no larger.
holds_at_most() {
    local bytes
    bytes=$(cache_says bytes)
    [ "$bytes" -le "$1" ] || fail "the cache holds $bytes bytes"
}

# build_as NAME ARGUMENT...: compiles to NAME.o, with the diagnostics in NAME.err and the words of
# the dependency file in NAME.list.
build_as() {
    rm -f "$1".{o,d}
    hipcc -cuid=x -std=c++17 -c -o "$1.o" -MD -MP -MT 'a: b' -MF "$1.d" "${@:2}" 2>"$1.err"
    tr -s ' \\\n' '\n' <"$1.d" | sort >"$1.list"
}

# plain_build ARGUMENT...: compiles with neither speed-up. Clang's leftovers stay out of TMPDIR.
plain_build() { TMPDIR=$HOME HIPSHIM_CACHE=0 build_as plain "$@"; }

# fast_build_matches ARGUMENT...: with both speed-ups, all comes out as in the last plain_build.
fast_build_matches() {
    HIPSHIM_JOBS=2 build_as fast "$@"
    cmp plain.o fast.o
    diff plain.err fast.err
    same_text plain.list fast.list
}

both_builds_match() {
    plain_build "$@"
    fast_build_matches "$@"
}

# nothing_is_left: no temporary file, no job that is still running, and no object.
nothing_is_left() {
    local jobs
    # An older clang leaves empty directories of its own.
    if [ "$CLANG" -lt 19 ]; then find "$TMPDIR" -name 'k-*' -type d -empty -delete; fi
    is_empty_dir "$TMPDIR"
    # The brackets keep grep from finding itself.
    jobs=$(grep -ls "$TMPDIR/hipshim[-]" /proc/[0-9]*/cmdline || true)
    [ -z "$jobs" ] || fail "still running: $jobs"
    is_absent k.o
}

# cuid FILE: compiles it with parallel jobs, and prints the id that clang gave it.
cuid() {
    hipcc --offload-arch=gfx900 -nogpuinc -parallel-jobs=2 -c "$1" -o unit.o
    nm unit.o | grep -o '__hip_cuid_.*'
}

# speed_up ARGUMENT...: prints what `hipshim explain` says of the speed-ups for that command.
speed_up() { hipshim explain -- --offload-arch=gfx900 "$@" | grep -A 1 '^Speed-up' | tail -n 1; }
