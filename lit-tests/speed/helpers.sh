# shellcheck shell=bash
# For the tests of parallel jobs.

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

# build_as NAME COMMAND...: compiles to NAME.o, with the diagnostics in NAME.err and the words of
# the dependency file in NAME.list.
build_as() {
    rm -f "$1".{o,d}
    "${@:2}" -cuid=x -std=c++17 -c -o "$1.o" -MD -MP -MT 'a: b' -MF "$1.d" 2>"$1.err"
    tr -s ' \\\n' '\n' <"$1.d" | sort >"$1.list"
}

# jobs_change_nothing COMMAND...: every output must be the same with parallel jobs. Clang's own
# leftovers stay out of TMPDIR.
jobs_change_nothing() {
    TMPDIR=$HOME build_as plain "$@"
    HIPSHIM_JOBS=2 build_as parallel "$@"
    cmp plain.o parallel.o
    diff plain.err parallel.err
    same_text plain.list parallel.list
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

# cuid_in OBJECT: prints the CUID that clang gave it.
cuid_in() { nm "$1" | grep -o '__hip_cuid_.*'; }

# speedup_line: prints what the output of `hipshim explain` says of the speed-ups.
speedup_line() { grep -A 1 '^Speed-up' | tail -n 1; }

# steps_recorded: prints the pass, target, source and server of each step in `records`, sorted, and removes that file.
steps_recorded() {
    local line
    while read -r line; do json pass target source served <<<"$line"; done <records | sed "s|$WORK/||" | sort -u
    rm records
}
