// Compiled twice, with -DTWIN=first and -DTWIN=second. Each copy must keep its own variable.
#include "launch.h"

static __device__ float own;

namespace TWIN {
// It stands before the kernel, or clang gives the variable two names.
void set(float value) { CHECK(hipMemcpyToSymbol(HIP_SYMBOL(own), &value, sizeof value)); }

__global__ void add_own(float *values) { values[thread_number()] += own; }

void add(float *values) { launch(add_own, values); }
}
