# shellcheck shell=bash
# For the tests of what a cluster has: a Spack store, modules and other users.

# real_store: lays the loaded toolchain out as Spack would. Exports each prefix, as in HIP and HSA.
real_store() {
    local debian=$TOOLS/debian-unstable/usr libraries=lib/x86_64-linux-gnu at=$WORK/store
    local end=$RELEASE.4-q7w3hxm5
    export HIP=$at/hip-$end AMDGPU=$at/llvm-amdgpu-$end HSA=$at/hsa-rocr-dev-$end
    export ROCPRIM=$at/rocprim-$end ROCTHRUST=$at/rocthrust-$end
    real_hip "$HIP" "$libraries"
    copy_into "$HIP" "$debian" "$libraries"/cmake/hip{,-lang}
    real_llvm "$AMDGPU"
    ln -s clang "$AMDGPU/bin/amdclang++"
    ln -s "$LLVM/../lib/clang/$CLANG/lib" "$AMDGPU/lib/clang/$CLANG/"
    real_bitcode "$AMDGPU/amdgcn/bitcode"
    copy_into "$HSA" /usr include/hsa
    copy_into "$ROCPRIM" "$debian" include/rocprim share/cmake/rocprim
    copy_into "$ROCTHRUST" "$debian" include/thrust share/cmake/rocthrust
}

# copy_into PREFIX FROM PLACE...: copies each PLACE under FROM to the same place under PREFIX.
copy_into() {
    mkdir -p "$1"
    (cd "$2" && cp -rL --parents "${@:3}" "$1")
}

# as_dependent ROOT LLVM HSA BITCODE: exports the variables of a build that depends on Spack's hip.
as_dependent() {
    export ROCM_PATH=$1 HIP_CLANG_PATH=$2/bin LLVM_PATH=$2 HSA_PATH=$3 HIP_PLATFORM=amd HIP_COMPILER=clang
    export DEVICE_LIB_PATH=$4 HIP_DEVICE_LIB_PATH=$4 HCC_AMDGPU_TARGET=gfx90a:xnack-
    export HIPCC_COMPILE_FLAGS_APPEND=" --rocm-path=$1 --rocm-path=$1" HIPCC_LINK_FLAGS_APPEND=" --rocm-path=$1"
}

# yaml_to_json: reads standard input with a real parser. Spack takes a key's second colon for "replace".
yaml_to_json() {
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin.buffer), sys.stdout)' |
        sed 's/"externals:"/"externals"/g'
}

# stub_prefix NAME FILE...: a prefix of the store with those files.
stub_prefix() {
    local file
    mkdir -p "store/$1/.spack"
    for file in "${@:2}"; do write "store/$1/$file" "$1"; done
}

# hip_module RELEASE ROOT: the module hip/RELEASE in Tcl, with Spack's variables for that root.
hip_module() {
    write "modules/hip/$1" '#%Module1.0' 'conflict hip' "setenv ROCM_PATH $2" 'setenv HIP_PLATFORM amd' \
        "setenv HIP_CLANG_PATH $2/lib/llvm/bin" "setenv HSA_PATH $2" "prepend-path CMAKE_PREFIX_PATH $2" "prepend-path PATH $2/bin" \
        "setenv DEVICE_LIB_PATH $2/amdgcn/bitcode" "setenv HIP_DEVICE_LIB_PATH $2/amdgcn/bitcode" \
        "append-path --delim { } HIPCC_COMPILE_FLAGS_APPEND --rocm-path=$2" \
        "append-path --delim { } HIPCC_COMPILE_FLAGS_APPEND -isystem$2/rocm-core-$1-abc/include" \
        "append-path --delim { } HIPCC_LINK_FLAGS_APPEND --rocm-path=$2"
}

# root_module NAME COMMAND ROOT: a module that only names a root, with setenv or pushenv.
root_module() { write "modules/$1" '#%Module1.0' "$2 ROCM_PATH $3" "prepend-path PATH $3/bin"; }

# as_others_see_it: prints what AMD's hipcc, PyTorch and CuPy take from the shell, by their rules.
as_others_see_it() {
    local by_path
    by_path=$(dirname "$(dirname "$(realpath "$(command -v hipcc)")")")
    echo "${ROCM_HOME:-${ROCM_PATH:-$by_path}}" "${ROCM_HOME:-$by_path}"
    printenv | grep -E '^(HIP_\w*PATH|DEVICE_LIB_PATH|HSA_PATH|HIPCC_\w*APPEND)=' || true
}

# refuses_to_load MODULE: the load must fail, and change nothing. Prints the message.
refuses_to_load() {
    variables >"$HOME/before"
    module load "$1" 2>&1 || true
    variables >"$HOME/after"
    same_text "$HOME/before" "$HOME/after"
}

# variables: prints the environment, apart from the shell's and the module systems' own variables.
variables() {
    printenv -0 | grep -zvE '^(_|_ModuleTable.*|LOADEDMODULES|_LMFILES_|MODULEPATH|LMOD_.*|__LMOD_.*|__MODULES_.*|.*_modshare|MODULES_LM.*)=' |
        sort -z | tr '\0' '\n'
}

# releases_named: prints the ROCm releases whose directories are named on stdin.
releases_named() { grep -oP '(rocm-|ov)\K[67]\b' | sort -u | xargs; }

# steps ACTION:MODULE[:MODULE]=RELEASE...: carries each out, after which each command line in the array
# AFTER_EACH_STEP names only that release. With no release it is not checked. In the end, the variables
# are as they were.
steps() {
    local step words command
    [ ${#AFTER_EACH_STEP[@]} -gt 0 ] || fail "AFTER_EACH_STEP has no command"
    variables >"$HOME/before"
    for step in "$@"; do
        IFS=: read -ra words <<<"${step%=*}"
        module "${words[@]}"
        [[ $step == *=* ]] || continue
        for command in "${AFTER_EACH_STEP[@]}"; do
            $command | releases_named | equals "${step#*=}"
        done
    done
    variables >"$HOME/after"
    same_text "$HOME/before" "$HOME/after"
}

# as_advised COMMAND...: the command must fail. Runs the command that its error gives as the fix.
as_advised() { exits 1 "$@" | sed -n 's/.*as its owner, run: //p' | grep . | bash; }

# try_module ARGUMENT...: runs `module`, and accepts a refusal.
try_module() { module "$@" || true; }

# ignoring_status COMMAND...: for a doctor whose trial build has only a stub.
ignoring_status() { "$@" || true; }
