# shellcheck shell=bash
# Making the files of a test.

export WORK=$PWD INPUTS=$PROJECT/inputs SRC=$PROJECT/inputs/sources

# write FILE LINE...: makes the file, and its directory.
write() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

# write_script FILE LINE...: makes a shell script that can be run.
write_script() {
    write "$1" '#!/bin/sh' "${@:2}"
    chmod +x "$1"
}

# stub_root DIR: chooses a new ROCm root, whose clang prints each argument in brackets on a line
# of its own. It needs the tree bare-roots.
stub_root() {
    mkdir -p "$1/llvm/bin"
    cp -r R/* "$1/"
    cp "$PROJECT/lit-tests/tools/record.sh" "$1/llvm/bin/clang++"
    export ROCM_PATH=$WORK/$1 HIPSHIM_MISMATCH=ignore
}

# source_with_three_headers: makes k.hip. The host, gfx900 and other GPUs each read a header of their own.
source_with_three_headers() {
    write k.hip '#ifndef __HIP_DEVICE_COMPILE__' '#include "host.h"' '#elif defined __gfx900__' \
        '#include "gfx900.h"' '#elif defined WITH_SYSTEM' '#include <gpu.h>' '#include "other gpu.h"' \
        '#else' '#include "other gpu.h"' '#endif'
    write system/gpu.h
    touch host.h gfx900.h 'other gpu.h'
}

# unfolded: prints the make rules on stdin on one line.
unfolded() { sed 's/ \\$//' | tr -s ' \n' ' ' | sed 's/ $//'; }
