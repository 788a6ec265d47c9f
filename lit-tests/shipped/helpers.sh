# shellcheck shell=bash
# For the tests on installs as AMD ships them.

# ship SHAPE: the loaded toolchain as an `amd` or a `wheel` root, with AMD's hipcc and enumerator in
# it. It goes on PATH behind our programs, and no variable names it. Another ROCm is in /usr.
ship() {
    ln -s /usr "$HIPSHIM_SYSROOT/usr"
    case $1 in
    amd)
        amd_root "$WORK/opt"
        export AMD_BIN=$WORK/opt/rocm/bin
        ;;
    wheel)
        wheel_root "$WORK/python"
        export AMD_BIN=$WORK/python/bin
        ;;
    *) fail "unknown shape $1" ;;
    esac
    cp "$TOOLS/debian-testing/usr/bin/hipcc" /usr/bin/rocm_agent_enumerator "$ROOT/bin/"
    PATH=$BIN:$AMD_BIN:$PATH
    unset HIP_CLANG_PATH
}

# amd_hipcc ARGUMENT...: Debian builds it with another default directory for clang than AMD does, and
# clang cannot find a core wheel's device libraries by itself.
amd_hipcc() {
    local settings=("HIP_CLANG_PATH=$ROOT/lib/llvm/bin")
    if [ -d "$ROOT/lib/llvm/amdgcn" ]; then
        settings+=("HIP_DEVICE_LIB_PATH=$ROOT/lib/llvm/amdgcn/bitcode")
    fi
    env "${settings[@]}" "$AMD_BIN/hipcc" "$@"
}

# words_of PATTERN: prints each match of a Perl pattern in the variable `job`. There may be none.
words_of() { grep -oP -- "$1" <<<"$job" || true; }

# choices: prints, for each job of the `-###` output on stdin, its GPU, its device libraries, the
# HIP headers of a HIP pass, the runtime's directory and the rpath.
choices() {
    local job
    grep '^ "' | while read -r job; do
        echo job
        words_of '(?<="-target-cpu" "|mcpu=)gfx\w+|(?<="-target-feature" ").(xnack|sramecc)'
        words_of '(?<="-mlink-builtin-bitcode" ")[^"]+' | xargs -r realpath | without_repairs
        if [[ $job == *__clang_hip_runtime_wrapper.h* ]]; then
            words_of '(?<="-idirafter" ")[^"]+' | xargs -r realpath | sort -u
        fi
        words_of '(?<="-L)[^"]+' | { grep -F "$WORK" || true; } | xargs -r realpath | sort -u
        # Links are not resolved here: an rpath through one is not the same rpath.
        words_of '(?<="-rpath" ")[^"]+' | xargs -r realpath -s | sort -u | sed 's/^/rpath /'
        words_of --enable-new-dtags
    done
}

# without_repairs: leaves out the libraries that docs/reference/hipcc.md lists for a mixed pair.
without_repairs() {
    if [ "$CLANG" = "$BITCODE_LLVM" ]; then cat; else sed -E '/\/hip\.bc|daz_opt|abi_version/d'; fi
}

# same_as_amd COMMAND...: both hipccs make the same choices for the command, with the offload driver
# in DRIVER. Prints ours, on one line.
same_as_amd() {
    amd_hipcc -### "$DRIVER" "${@:2}" 2>&1 | choices >amd.choices
    "$1" -### "$DRIVER" "${@:2}" 2>&1 | choices >our.choices
    same_text amd.choices our.choices >&2
    xargs <our.choices
}
