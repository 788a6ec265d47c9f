#include <hip/hip_runtime.h>

__global__ void scale(float *values, float factor) { values[threadIdx.x] *= factor; }
