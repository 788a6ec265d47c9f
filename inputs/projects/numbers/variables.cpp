// Each kind of variable that the host and the GPU share, in kernels that pass values through them.
#include "launch.h"

__constant__ float weights[4];
__device__ float offset = 1;
static __device__ float last;
template <int N> __device__ float numbered = N;

// It stands before the kernels, or -fgpu-rdc gives the static variable two names.
float read_last() {
    float value = 0;
    CHECK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(last), sizeof value));
    return value;
}

__global__ void weigh(float *values) { values[thread_number()] = weights[thread_number() % 4]; }

__global__ void shift(float *values) { values[thread_number()] += offset + numbered<7>; }

__global__ void keep_last(float *values) {
    if (thread_number() == COUNT - 1) last = values[COUNT - 1];
}

// These two share nothing, so they may be compiled apart from the others.
__global__ void twice(float *values) { values[thread_number()] *= 2; }

__global__ void reverse_blocks(float *values) {
    __shared__ float block[BLOCK];
    block[threadIdx.x] = values[thread_number()];
    __syncthreads();
    values[thread_number()] = block[BLOCK - 1 - threadIdx.x];
}

static float expected(int index) {
    int mirrored = index / BLOCK * BLOCK + BLOCK - 1 - index % BLOCK;
    return 2 * (10 * (mirrored % 4) + 100 + 7);
}

int main() {
    exit_without_gpu();
    const float host_weights[4] = {0, 10, 20, 30};
    const float host_offset = 100;
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(weights), host_weights, sizeof host_weights));
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &host_offset, sizeof host_offset));

    float *values = zeros_on_gpu();
    for (auto kernel : {weigh, shift, twice, reverse_blocks, keep_last}) launch(kernel, values);
    return compare(values, expected) + compare_one("last", read_last(), expected(COUNT - 1));
}
