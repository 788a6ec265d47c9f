# shellcheck shell=bash
# For the tests of HIP_PLATFORM=nvidia.

# shellcheck source=lit-tests/consumers/helpers.sh
. "$PROJECT/lit-tests/consumers/helpers.sh"

# use_stub_cuda: lets the tree cuda/toolkit be found. Its nvcc prints each argument as `[argument]`.
use_stub_cuda() { export HIP_PLATFORM=nvidia HIPSHIM_SYSROOT=$WORK CUDA_VISIBLE_DEVICES=; }

# with_gpus CAPABILITY...: nvidia-smi lists a GPU for each, such as 9.0.
with_gpus() {
    write_script tools/nvidia-smi "printf '%s\\n' $*"
    export PATH=$WORK/tools:$PATH
    unset CUDA_VISIBLE_DEVICES
}

# cuda_targets FILE: prints its machine code and PTX, sorted, as in `sm_80.cubin sm_80.ptx`.
cuda_targets() {
    "$TOOLS/cuda/bin/cuobjdump" --list-elf --list-ptx "$1" | grep -oE 'sm_\w+\.\w+$' | sort -u | xargs
}

# defines_as_gcc COMMAND...: the macros whose names start with T_ come out as they do with g++.
defines_as_gcc() {
    g++ -x c++ -E -dM /dev/null "${@:2}" | grep ' T_' | sort >gcc.macros
    "$@" -x c++ -E -dM /dev/null | grep ' T_' | sort >hipcc.macros
    same_text gcc.macros hipcc.macros
}

# options_of_nvcc: prints each option of nvcc's help in its long and its short spelling, with a
# value after those that take one. Those that we read ourselves, or that end the run, are left out.
options_of_nvcc() {
    local long rest short value
    "$TOOLS/cuda/bin/nvcc" --help | grep -E '^--.*\(-' | while read -r long rest; do
        short=${rest##*(}
        short=${short%%)*}
        value=
        # The help shows no value for these two.
        if [[ $rest != '('* || $long == --dependency-output || $long == --qpp-config ]]; then value=cu; fi
        case $long in --options-file | --x | --std | --optimize | --Werror | --help | --version | --host-relocatable-link) continue ;; esac
        echo "$long $value"
        echo "$short $value"
    done
}

# passes_intact COMMAND...: each line of stdin must reach nvcc unchanged, and not swallow the source after it.
passes_intact() {
    local -a words
    local count=0
    while read -r -a words; do
        "$@" "${words[@]}" k.hip >words.out
        tr -d '\n' <words.out | grep -qF -- "$(printf '[%s]' "${words[@]}" k.hip)" || fail "${words[*]}: $(cat words.out)"
        grep -qxF '[-x]' words.out || fail "${words[*]} took the source for its value"
        count=$((count + 1))
    done
    [ $count -gt 200 ] || fail "only $count options"
}

# use_pin FILE: leads CMake to the install with a shell's variables, or with a toolchain file alone.
use_pin() {
    if [[ $1 == *.cmake ]]; then
        export CMAKE_TOOLCHAIN_FILE=$WORK/$1
        unset HIP_PLATFORM HIP_PATH CUDA_PATH
    else
        # shellcheck source=/dev/null
        . "./$1"
    fi
}

# division_of COMMAND...: prints the instruction by which its k.ptx divides.
division_of() {
    silent "$@"
    grep -o 'div\.[a-z0-9.]*' k.ptx
}

# sum_of COMMAND...: prints the instruction by which sum.hip adds.
sum_of() {
    silent "$@" --offload-arch=sm_80 --genco sum.hip -o sum.ptx
    grep -oE '(fma|add)\.rn\.f32' sum.ptx
}

# refuses_each COMMAND...: the command must fail with each flag on stdin, and its error names that flag.
refuses_each() {
    local flags flag
    mapfile -t flags
    [ ${#flags[@]} -gt 0 ] || fail "no flags were given"
    for flag in "${flags[@]}"; do
        exits 1 "$@" "$flag" | grep -F "error: nvcc has no equivalent of '$flag'"
    done
}

# constexpr_source FILE DECLARATION EXPRESSION: writes a kernel that calls a constexpr function of x.
constexpr_source() {
    write "$1" "$2" "constexpr int f(int x) { return x == 7 ? 0 : $3; }" '__global__ void k(int *p) { *p = f(*p); }'
}

# libraries_of COMMAND...: prints those of CUDA's shared libraries that its a.out needs, or `none`.
libraries_of() {
    silent "$@"
    readelf -d a.out | sed -nE 's/.*\[(lib(cu|nv)\w+)\..*/\1/p' | sort | xargs | sed 's/^$/none/'
}
