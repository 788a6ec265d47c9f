// A kernel that calls a device function of another file.
#include <hip/hip_runtime.h>

#include "check.h"

__device__ float triangle(int n);

__global__ void triangles(float *values) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    values[index] = triangle(index);
}

static float sum_up_to(int n) { return n == 0 ? 0 : n + sum_up_to(n - 1); }

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    hipLaunchKernelGGL(triangles, dim3(COUNT / BLOCK), dim3(BLOCK), 0, 0, values);
    return compare(values, sum_up_to);
}
