#!/usr/bin/env bash
# Builds with llama.cpp, PyTorch and CuPy through an overlay, by the recipes of
# docs/guides/build-systems.md. It is too heavy for CI.
# Usage: real-consumers.sh [llama] [pytorch] [cupy]. With none named, it tries all.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/setup/common.sh"
# shellcheck source=lit-tests/helpers/assertions.sh
. "$here/helpers/assertions.sh"
# shellcheck source=lit-tests/helpers/toolchains.sh
. "$here/helpers/toolchains.sh"

CUPY_VERSION=14.2.0

get_cupy() {
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet "cupy-rocm-7-0==$CUPY_VERSION"
}

activate() {
    # shellcheck source=/dev/null
    . "$OVERLAY/activate.sh"
}

# compile_kernels BUILD TARGETS: three of ggml's kernels compile there, for just those targets.
compile_kernels() {
    local dir=$1/ggml/src/ggml-hip kernel
    for kernel in norm softmax rope; do
        make -s -C "$dir" "__/ggml-cuda/$kernel.cu.o" 2>messages || fail "$(cat messages)"
        code_objects "$dir/CMakeFiles/ggml-hip.dir/__/ggml-cuda/$kernel.cu.o" | equals "$2"
    done
    hipshim doctor "$1"
}

try_llama() {
    # The crate lacks some files of the programs, which have no HIP code.
    local options=(-S "$TOOLS/llama/llama.cpp" -DGGML_HIP=ON -DCMAKE_BUILD_TYPE=Release
        -DLLAMA_BUILD_{TESTS,TOOLS,EXAMPLES,APP}'=OFF')

    # With no ROCM_PATH, llama.cpp takes its packages from /usr, and the doctor says so.
    HIPCXX="$(hipconfig -l)/clang" HIP_PATH="$(hipconfig -R)" \
        exits 1 cmake "${options[@]}" -B mixed -DGPU_TARGETS=gfx1030 >/dev/null
    exits 1 hipshim doctor mixed | grep -F 'hip_DIR belongs to another install'

    activate
    HIPCXX="$(hipconfig -l)/clang" HIP_PATH="$(hipconfig -R)" \
        cmake "${options[@]}" -B language -DGPU_TARGETS=gfx1030
    compile_kernels language gfx1030
    hipshim compdb language -o clangd/
    clangd-19 --compile-commands-dir=clangd --check-locations=false \
        --check="$TOOLS/llama/llama.cpp/ggml/src/ggml-cuda/norm.cuh" 2>&1 |
        grep -F 'All checks completed, 0 errors'

    cmake "${options[@]}" -B hipcc -DCMAKE_CXX_COMPILER=hipcc -DGPU_TARGETS='gfx90a;gfx1100'
    compile_kernels hipcc 'gfx1100 gfx90a'
}

# with_pytorch: runs the Python on standard input after telling PyTorch's CPU build that it is a
# ROCm build. No file of PyTorch is changed.
with_pytorch() {
    "$TOOLS/pytorch/bin/python" -c "
import torch
torch.version.hip = '$FULL_VERSION'
torch.cuda._is_compiled = lambda: True
from torch.utils import cpp_extension
$(cat)"
}

try_pytorch() {
    with_pytorch <<<'print(cpp_extension.ROCM_HOME)' | equals "$OVERLAY"

    # Written for CUDA, so that PyTorch has to translate it.
    cat >scale.cu <<'END'
#include <cuda_runtime.h>
#include <torch/library.h>
__global__ void scale(float *x) { x[threadIdx.x] *= 2; }
int64_t answer() { return cudaSuccess + 42; }
TORCH_LIBRARY(trial, library) { library.def("answer", answer); }
END
    mkdir stand-ins jit
    empty_library stand-ins/libc10_hip.so
    empty_library stand-ins/libtorch_hip.so
    export LIBRARY_PATH=$PWD/stand-ins LD_LIBRARY_PATH=$PWD/stand-ins:$LD_LIBRARY_PATH
    activate
    export PYTORCH_ROCM_ARCH='gfx90a;gfx1100'

    with_pytorch <<'END' | equals 42
cpp_extension.load("scale", ["scale.cu"], build_directory="jit", is_python_module=False)
print(torch.ops.trial.answer())
END
    grep -Fx "nvcc = $OVERLAY/bin/hipcc" jit/build.ninja
    code_objects jit/scale.so | equals 'gfx1100 gfx90a'

    with_pytorch <<'END'
from setuptools import setup
setup(name="scale", ext_modules=[cpp_extension.CUDAExtension("scale", ["scale.cu"])],
      cmdclass={"build_ext": cpp_extension.BuildExtension},
      script_args=["--quiet", "build_ext", "--build-temp=objects", "--build-lib=wheel"])
END
    grep -Fx "nvcc = $OVERLAY/bin/hipcc" objects/build.ninja
    code_objects wheel/scale.*.so | equals 'gfx1100 gfx90a'
}

# with_cupy: runs the Python on standard input. Lazy binding lets CuPy load without the functions
# that the stand-ins lack.
with_cupy() {
    "$TOOLS/cupy/bin/python" -c "
import os, sys
sys.setdlopenflags(os.RTLD_LAZY)
import cupy
from cupy import _environment
from cupy.cuda import compiler
$(cat)"
}

try_cupy() {
    local name
    mkdir stand-ins
    ln -s "$RUNTIME_DIR/$SONAME" stand-ins/libamdhip64.so.7
    find "$TOOLS"/cupy/lib/*/site-packages/cupy* -name '*.so' -exec readelf -d {} + |
        grep -oP '\[\Klib(hip|roc|rccl)[^]]+' | sort -u | while read -r name; do
        empty_library "stand-ins/$name"
    done
    export LD_LIBRARY_PATH=$PWD/stand-ins:$LD_LIBRARY_PATH HCC_AMDGPU_TARGET=gfx90a

    with_cupy <<<'print(_environment.get_rocm_path())' | equals "$OVERLAY"
    with_cupy <<<'print(_environment.get_hipcc_path())' | equals "$OVERLAY/bin/hipcc"
    with_cupy <<<'print(*_environment._get_hipcc_include_dirs())' | grep -F "$OVERLAY/include"

    activate
    with_cupy <<'END'
source = '#include <hip/hip_runtime.h>\nextern "C" __global__ void scale(float *x) { *x *= 2; }'
assert "hipMalloc" in compiler._preprocess_hipcc(source, ())
with open("scale.hsaco", "wb") as file:
    file.write(compiler.compile_using_hipcc(source, (), "gfx90a"))
END
    "$LLVM/clang-offload-bundler" --list --type=o --input=scale.hsaco |
        grep -o 'gfx.*' | equals gfx90a
}

consumers=("$@")
[ $# -gt 0 ] || consumers=(llama pytorch cupy)
for consumer in "${consumers[@]}"; do
    declare -F "try_$consumer" >/dev/null || fail "'$consumer' is not llama, pytorch or cupy"
done
[ -e "$TOOLS/facts/rocm6" ] || fail "run lit-tests/setup/install.sh first"
load_facts rocm6
"$here/setup/ggml.sh"
for consumer in "${consumers[@]}"; do
    case $consumer in
    pytorch) "$here/setup/templates.sh" ;;
    cupy) once cupy get_cupy ;;
    esac
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo install --quiet --locked --debug --path "$here/../shim" --root "$scratch"

# Until a consumer activates the overlay, its place on PATH is all that leads to ROCm.
unset "${!HIP@}" "${!ROCM@}" "${!HCC_@}" "${!CMAKE_@}" CC CXX
OVERLAY=$scratch/overlay
ROCM_PATH=$TOOLS/rocm6-blas/rocm "$scratch/bin/hipshim" setup "$OVERLAY"
export HOME=$scratch PATH=$OVERLAY/bin:$TOOLS/python/bin:$PATH LD_LIBRARY_PATH=$OVERLAY/lib

for consumer in "${consumers[@]}"; do
    say "$consumer"
    mkdir "$scratch/$consumer"
    (
        cd "$scratch/$consumer"
        "try_$consumer"
    )
done
say "passed: ${consumers[*]}"
