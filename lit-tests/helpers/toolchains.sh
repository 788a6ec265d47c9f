# shellcheck shell=bash
# Real toolchains: choosing one, rearranging its parts, and looking into what it built.

# load_facts TOOLCHAIN[+CLANG]: exports what the setup read from `distro`, `rocm6` or `rocm7` (see record_facts
# in setup/toolchain.sh), and the number CLANG and directory LLVM of the clang that matches it.
load_facts() {
    unset COMPILER_PATH LLVM_PREFIX OLDEST_CLANG
    set -a
    # shellcheck source=/dev/null
    . "$TOOLS/facts/${1%+*}"
    set +a
    export CLANG=${OLDEST_CLANG:-$BITCODE_LLVM}
    export LLVM=${LLVM_PREFIX:-/usr/lib/llvm-}$CLANG/bin
    if [[ $1 == *+* ]]; then load_clang "${1#*+}"; fi
}

# llvm_of CLANG: prints its `bin` directory. CLANG is a number, or oldest, middle or newest of `rocm7`.
llvm_of() (
    if [[ $1 == [0-9]* ]]; then echo "/usr/lib/llvm-$1/bin" && return; fi
    # shellcheck source=/dev/null
    . "$TOOLS/facts/rocm7"
    local major=${1^^}_CLANG
    echo "$LLVM_PREFIX${!major}/bin"
)

# load_clang CLANG: exports its number CLANG and its directory LLVM.
load_clang() {
    LLVM=$(llvm_of "$1")
    CLANG=${LLVM##*/llvm-}
    export LLVM CLANG=${CLANG%/bin}
}

# use_clang CLANG: also names it to hipshim.
use_clang() {
    load_clang "$1"
    export HIP_CLANG_PATH=$LLVM
}

# use_hip TOOLCHAIN[+CLANG]: names that install. Without the second part, hipshim has to find the clang.
use_hip() {
    load_facts "${1%+*}"
    export ROCM_PATH=$REAL_ROOT
    if [ "$REAL_ROOT" != /usr ]; then export LD_LIBRARY_PATH=$RUNTIME_DIR; fi
    if [[ $1 == *+* ]]; then use_clang "${1#*+}"; fi
}

# use_nvidia: names the real nvcc, and HIP's headers for it. It hides the machine's GPUs.
use_nvidia() {
    export HIP_PLATFORM=nvidia CUDA_PATH=$TOOLS/cuda HIP_PATH=$TOOLS/hip-nvidia/usr CUDA_VISIBLE_DEVICES=
}

# expose_distro: lets the distribution's install be found with no variable. /opt stays hidden.
expose_distro() {
    load_facts distro
    ln -s /usr "$HIPSHIM_SYSROOT/usr"
}

# real_hip ROOT LIBRARY_DIR: the loaded toolchain's headers and runtime, as if installed there.
real_hip() {
    mkdir -p "$1/include" "$1/share" "$1/$2"
    cp -r "$REAL_ROOT/include/hip" "$1/include/"
    cp -r "$REAL_ROOT/share/hip" "$1/share/"
    ln -s "$RUNTIME_DIR"/lib{amdhip64,stdc++}.so* "$1/$2/"
}

# real_bitcode DIR: the loaded toolchain's device libraries.
real_bitcode() {
    mkdir -p "$1"
    cp "$BITCODE"/* "$1/"
}

# real_llvm PREFIX: its clang. That is copied, since clang resolves links to itself.
real_llvm() {
    local resources tool
    resources=$("$LLVM/clang" -print-resource-dir)
    mkdir -p "$1/bin" "$1/lib/clang/${resources##*/}"
    cp "$LLVM/clang" "$1/bin/"
    ln -s clang "$1/bin/clang++"
    for tool in lld ld.lld clang-offload-{bundler,packager} clang-linker-wrapper llvm-{mc,offload-binary}; do
        if [ -e "$LLVM/$tool" ]; then ln -s "$LLVM/$tool" "$1/bin/"; fi
    done
    ln -s "$resources/include" "$1/lib/clang/${resources##*/}/"
}

# processors_in DIR: prints the processors of the clang there, sorted.
processors_in() {
    exits 1 "$1/clang" -cc1 -triple amdgcn-amd-amdhsa -target-cpu none -x c - |
        grep -o 'gfx[^ ,]*' | sort
}

# code_objects FILE: prints the targets in its fat binary, sorted, on one line.
code_objects() {
    local bundle=$HOME/fatbin
    objcopy -O binary --only-section=.hip_fatbin "$1" "$bundle"
    "$LLVM/clang-offload-bundler" --list --type=o --input="$bundle" | grep -o 'gfx.*' | sort | xargs
    rm "$bundle"
}

# kernel_counts FILE: prints the targets that `inspect` finds in it, then the kernels of each.
kernel_counts() {
    exits 3 hipshim inspect --json --no-kernels "$1" | json 'files.0.targets.*.'{target,kernels}
}

# amd_config DIR: the config files that AMD ships beside its clang.
amd_config() {
    write "$1/rocm.cfg" -Wl,--enable-new-dtags "--rocm-path='<CFGDIR>/../../..'" -frtlib-add-rpath
    write "$1/clang.cfg" @rocm.cfg
    write "$1/clang++.cfg" @rocm.cfg
}

# amd_root DIR: the loaded toolchain as AMD's packages lay it out, with a clang that reads its
# config files. The release is in DIR/rocm-RELEASE.0, which becomes ROOT, behind DIR/rocm.
amd_root() {
    export ROOT=$1/rocm-$RELEASE.0
    real_hip "$ROOT" lib
    real_llvm "$ROOT/lib/llvm"
    real_bitcode "$ROOT/lib/llvm/lib/clang/$CLANG/lib/amdgcn/bitcode"
    amd_config "$ROOT/lib/llvm/bin"
    mkdir "$ROOT/bin"
    ln -s lib/llvm "$ROOT/llvm"
    ln -s "lib/llvm/lib/clang/$CLANG/lib/amdgcn" "$ROOT/amdgcn"
    ln -s "${ROOT##*/}" "$1/rocm"
}

# wheel_root PREFIX: the same as the core wheel in a Python's prefix, which becomes ROOT. It has no
# links to directories, and only the numbered name of the runtime.
wheel_root() {
    export ROOT=$1/lib/python3.12/site-packages/_rocm_sdk_core
    real_hip "$ROOT" lib
    real_llvm "$ROOT/lib/llvm"
    real_bitcode "$ROOT/lib/llvm/amdgcn/bitcode"
    amd_config "$ROOT/lib/llvm/bin"
    mkdir "$ROOT/bin"
    touch "$ROOT/__init__.py"
    rm "$ROOT/lib/libamdhip64.so"
    write_script "$1/bin/hipcc" "exec '$ROOT/bin/hipcc' \"\$@\""
}

# device_passes: prints a line for each device pass of the `-###` output on stdin, with its target,
# the names of its device libraries, and its wavefront macro.
device_passes() {
    local line
    grep -F '"-fcuda-is-device"' | while read -r line; do
        {
            grep -oP '(?<="-target-cpu" ")gfx[^"]*' <<<"$line"
            grep -oP '[^/"]*(?=\.bc")|__AMDGCN_WAVEFRONT_SIZE=\d+' <<<"$line"
        } | xargs
    done
}

# multiarch_prefix DIR: the distribution's HIP and its CMake packages, moved out of /usr.
multiarch_prefix() {
    local libraries=$1/lib/${RUNTIME_DIR##*/}
    real_hip "$1" "lib/${RUNTIME_DIR##*/}"
    real_bitcode "$1/amdgcn/bitcode"
    mkdir -p "$libraries/cmake"
    cp -rL "$RUNTIME_DIR"/cmake/hip "$libraries/cmake/"
}
