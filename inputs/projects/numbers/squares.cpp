// Built both as a shared library and, with --genco, as a module.
#include <hip/hip_runtime.h>

#include "check.h"

extern "C" __global__ void squares(float *values) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    values[index] = index * index;
}

int check_squares() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    hipLaunchKernelGGL(squares, dim3(COUNT / BLOCK), dim3(BLOCK), 0, 0, values);
    return compare(values, [](int n) { return float(n * n); });
}
