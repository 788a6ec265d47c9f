// A kernel whose coefficients come from the command line, as -DLINE=2,3.
#include <hip/hip_runtime.h>

#include "check.h"

extern "C" float expected_line(int index);

__global__ void line(float *values, float slope, float offset) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    values[index] = fmaf(slope, index, offset);
}

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    hipLaunchKernelGGL(line, dim3(COUNT / BLOCK), dim3(BLOCK), 0, 0, values, LINE);
    return compare(values, expected_line);
}
