# shellcheck shell=bash
# Making the files of a test.

export WORK=$PWD INPUTS=$PROJECT/inputs SRC=$PROJECT/inputs/sources

# write FILE LINE...: makes the file, and its folder.
write() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

# write_script FILE LINE...: makes a shell script that can be run.
write_script() {
    write "$1" '#!/bin/sh' "${@:2}"
    chmod +x "$1"
}

# stub_root FOLDER: chooses a new ROCm root, whose clang prints each argument in brackets on a line
# of its own. It needs the tree bare-roots.
stub_root() {
    mkdir -p "$1/llvm/bin"
    cp -r R/* "$1/"
    cp "$PROJECT/lit-tests/tools/record.sh" "$1/llvm/bin/clang++"
    export ROCM_PATH=$WORK/$1 HIPSHIM_MISMATCH=ignore
}
