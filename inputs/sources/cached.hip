// Each side has code that options change, and the GPU's reads files that the host's never does.
#include "tiny_hip.h"

#ifdef __HIP_DEVICE_COMPILE__
#include <tuning.h>
#if __has_include("extra.h")
#define EXTRA 1
#endif
// An older clang shows this pass to ccache, which then keeps nothing.
#if __clang_major__ >= 23
__global__ void embed() { asm volatile(".incbin \"table.bin\""); }
#else
__device__ char table[] = {
#embed "table.bin"
};
#endif
__device__ char built[] = __FILE__ " " __DATE__;
__device__ const char *header = where;
#else
#define TILE 1
#endif
#ifndef EXTRA
#define EXTRA 0
#endif

struct Pair {
    char tag;
    double value;
};

__attribute__((noinline)) __device__ float scaled(float value) { return value * TILE / 3 + EXTRA; }

__global__ void sum(float *values, Pair *pair, int count) {
    char unset[8];
    for (int index = 0; index < count; ++index) values[0] += __builtin_sqrtf(scaled(values[index]));
    pair->value = pair->tag + unset[count];
}

int on_host(int *values, int count) { return count + 1 > count ? values[count] / 3 : 0; }
