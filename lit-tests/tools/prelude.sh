# shellcheck shell=bash
# What every RUN line can use. The runner sets PROJECT, TOOLS, BIN, CHECKS and SCRATCH_TARGET.
set -euo pipefail

export INPUTS=$PROJECT/inputs SRC=$PROJECT/inputs/sources ROCM6=$TOOLS/rocm6 WORK=$PWD
export LLVM=/usr/lib/llvm-19/bin A=--offload-arch=gfx900

require() { [ "$1" -eq 0 ] || exit "$1"; }

# check [PREFIX]: matches standard input against this file's PREFIX lines, in which [[WORK]] is defined.
check() {
    FileCheck-19 "$CHECKS" --check-prefix="${1:-CHECK}" -DWORK="$WORK" -DROCM6="$ROCM6" "${@:2}"
}

# exits STATUS COMMAND...: the command ends with that status. Its stderr goes to stdout.
exits() {
    local status=0
    "${@:2}" 2>&1 || status=$?
    [ "$status" -eq "$1" ] || { echo "expected status $1, got $status" >&2 && return 1; }
}

# silent COMMAND...: the command succeeds and prints nothing.
silent() {
    local output
    output=$("$@" 2>&1) && [ -z "$output" ] && return 0
    echo "$output" >&2
    return 1
}

same() { [ "$1" = "$2" ] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && return 1; }; }

# eventually COMMAND...: the command succeeds within 20 seconds.
eventually() {
    for _ in $(seq 400); do
        if "$@" 2>/dev/null; then return 0; fi
        sleep 0.05
    done
    return 1
}

has_ended() { ! grep -qE '^State:\s+[RSDT]' "/proc/$1/status"; }

json() { /usr/bin/python3 -c "import json, sys; j = json.load(sys.stdin); print($1)"; }

use_clang() { export HIP_CLANG_PATH=/usr/lib/llvm-$1/bin; }

# use_hip 5.2|6.4: a real install, by name, whatever else the machine has.
use_hip() {
    if [ "$1" = 5.2 ]; then export ROCM_PATH=/usr; else export ROCM_PATH=$ROCM6 LD_LIBRARY_PATH=$ROCM6/lib; fi
}

# use_only_debian: Debian's install, to be found with no path variable and with /opt hidden.
use_only_debian() { ln -s /usr "$HIPSHIM_SYSROOT/usr"; }

# stub_root FOLDER: a ROCm root whose clang only records its arguments. It needs the tree bare-roots.
stub_root() {
    mkdir -p "$1/llvm/bin"
    cp -r R/* "$1/"
    cp "$PROJECT/lit-tests/tools/record.sh" "$1/llvm/bin/clang++"
    export ROCM_PATH=$WORK/$1 HIPSHIM_MISMATCH=ignore
}

# code_objects PROGRAM: the targets in its fat binary.
code_objects() {
    "$LLVM/llvm-objcopy" --dump-section .hip_fatbin="$TMPDIR/fatbin" "$1" /dev/null
    "$LLVM/clang-offload-bundler" --list --type=o --input="$TMPDIR/fatbin" | grep -o 'gfx.*' | sort | xargs
    rm "$TMPDIR/fatbin"
}

# real_llvm PREFIX: clang 19 as if installed there. It is copied, since clang resolves links to itself.
real_llvm() {
    mkdir -p "$1/bin" "$1/lib/clang/19"
    cp "$LLVM/clang" "$1/bin/"
    ln -s clang "$1/bin/clang++"
    ln -s "$LLVM"/{lld,ld.lld,clang-offload-bundler} "$1/bin/"
    ln -s "$LLVM/../lib/clang/19/include" "$1/lib/clang/19/"
}

# real_hip ROOT LIBRARY_FOLDER: HIP 6.4's headers and runtime.
real_hip() {
    mkdir -p "$1/$2"
    cp -r "$ROCM6"/{include,share} "$1/"
    ln -s "$ROCM6"/lib/* "$1/$2/"
}

real_bitcode() { mkdir -p "$1" && cp "$ROCM6"/amdgcn/bitcode/* "$1/"; }

# outer COMMAND...: runs in the environment that `cargo test` had, with a build folder that lasts.
outer() (
    set +x
    settings=()
    for name in $(compgen -e OUTER_); do
        case $name in OUTER_CARGO_HOME) ;; OUTER_CARGO* | OUTER_LD_LIBRARY_PATH) continue ;; esac
        settings+=("${name#OUTER_}=${!name}")
    done
    env -i "${settings[@]}" CARGO_TARGET_DIR="$SCRATCH_TARGET" "$@"
)

# The trace has a descriptor of its own, so that tests may redirect stderr.
exec 9>&2
BASH_XTRACEFD=9
set -x
