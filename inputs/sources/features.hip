// Uses much of what the prefix defines, to show any trace that precompiling it leaves.
#include <hip/hip_runtime.h>

#include <cassert>
#include <complex>
#include <iostream>
#include <vector>

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int counter;

template <class T> __global__ void blend(T *values) {
    __shared__ T tile[64];
    assert(threadIdx.x < 64);
    tile[threadIdx.x] = std::max(values[threadIdx.x], T(1)) * weights[threadIdx.x % 4];
    __syncthreads();
    values[threadIdx.x] = std::sin(tile[63 - threadIdx.x]) + __shfl_down(1.0f, 1) + __COUNTER__;
    printf("%d\n", atomicAdd(&counter, 1));
}

int main() {
    std::vector<std::complex<double>> numbers(3);
    hipLaunchKernelGGL(blend<float>, dim3(1), dim3(64), 0, 0, nullptr);
    // With two template kernels, even plain clang 19 orders a table of relocatable code at random.
#ifndef __CLANG_RDC__
    hipLaunchKernelGGL(blend<double>, dim3(1), dim3(64), 0, 0, nullptr);
#endif
    std::cout << numbers[0] << __FILE__ << '\n';
}
