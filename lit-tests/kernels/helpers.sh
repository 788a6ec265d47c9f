# shellcheck shell=bash
# For the tests on targets, host flags and relocatable device code.

# processors_of MAJOR: prints the processors that a clang has, sorted.
processors_of() {
    exits 1 "/usr/lib/llvm-$1/bin/clang" -cc1 -triple amdgcn-amd-amdhsa -target-cpu none -x c - |
        grep -o 'gfx[^ ,]*' | sort
}

# first_error_for_each: prints hipcc's first line for each target on stdin, all of which must fail.
first_error_for_each() {
    local target
    while read -r target; do
        exits 1 hipcc -nogpulib -### "--offload-arch=$target" -c "$SRC/tiny.cpp" | sed -n 1p
    done
}

# kernels_in FILE: prints each target that has a kernel in the fat binary, on one line.
kernels_in() {
    local target
    objcopy -O binary --only-section=.hip_fatbin "$1" "$HOME/fatbin"
    for target in $("$LLVM/clang-offload-bundler" --list --type=o --input="$HOME/fatbin" | grep gfx); do
        "$LLVM/clang-offload-bundler" --unbundle --type=o --input="$HOME/fatbin" \
            "--targets=$target" --output="$HOME/code"
        if nm -D "$HOME/code" | grep '\.kd$' >/dev/null; then echo "${target##*--}"; fi
    done | sort | xargs
}
