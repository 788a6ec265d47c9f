#include "tiny_hip.h"

extern "C" __global__ void plain_name(int *values) {
    __attribute__((shared)) volatile int tile[256];
    tile[values[0]] = values[1];
}

namespace demo {
// More values are alive at once than a kernel of 1024 work-items has registers for.
template <int Count> __global__ void spills(volatile float *memory) {
    float values[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = memory[i];
#pragma unroll
    for (int i = 0; i < Count; ++i) memory[i] = values[Count - 1 - i];
}

template __global__ void spills<100>(volatile float *);
} // namespace demo
