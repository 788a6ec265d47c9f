// Two builds of one library. With -DLATER, one kernel spills, one is gone and one is new.
#include "../../inputs/sources/tiny_hip.h"

template <int N> __global__ __attribute__((amdgpu_num_vgpr(24))) void sum(volatile float *out) {
    float values[N];
#pragma unroll
    for (int i = 0; i < N; i++) values[i] = out[i];
#pragma unroll
    for (int i = 0; i < N; i++) out[i] = values[N - 1 - i];
}
template __global__ void sum<2>(volatile float *);
template __global__ void sum<4>(volatile float *);

extern "C" __global__ __attribute__((amdgpu_num_vgpr(24))) void copy(volatile float *out) {
#ifdef LATER
    float values[100];
#pragma unroll
    for (int i = 0; i < 100; i++) values[i] = out[i];
#pragma unroll
    for (int i = 0; i < 100; i++) out[i] = values[99 - i];
#endif
    *out = 1;
}

#ifdef LATER
__global__ void fresh(int *out) { *out = 2; }
#else
__global__ void retired(int *out) { *out = 3; }
#endif
