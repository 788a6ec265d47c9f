// For the programs that have kernels of their own.
#include <hip/hip_runtime.h>

#include "check.h"

// In HIP 5, threadIdx is a variable, which would keep all kernels in one group.
inline __device__ int thread_number() { return hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x; }

inline void launch(void (*kernel)(float *), float *values) {
    kernel<<<COUNT / BLOCK, BLOCK>>>(values);
    CHECK(hipGetLastError());
}
