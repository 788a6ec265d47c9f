// The compiler, the device libraries and the GPU agree on how many threads a wave has.
// -DWAVE names that number where an option has chosen it.
#include <hip/hip_runtime.h>

#include "check.h"

__global__ void measure(float *values) {
    int size = warpSize;
#ifdef __HIP_PLATFORM_AMD__
    int voters = __popcll(__ballot(1));
    int highest_lane = __shfl(int(__lane_id()), size - 1);
#else
    int voters = __popc(__ballot_sync(~0u, 1));
    int highest_lane = __shfl_sync(~0u, int(threadIdx.x % size), size - 1);
#endif
    if (threadIdx.x > 0) return;
    values[0] = size;
    values[1] = voters;
    values[2] = highest_lane + 1;
}

static int wave;

int main() {
    exit_without_gpu();
    hipDeviceProp_t gpu;
    CHECK(hipGetDeviceProperties(&gpu, 0));
    wave = gpu.warpSize;
#ifdef WAVE
    wave = WAVE;
#endif
    float *values = zeros_on_gpu();
    hipLaunchKernelGGL(measure, dim3(1), dim3(128), 0, 0, values);
    return compare(values, [](int index) { return index < 3 ? float(wave) : 0; });
}
