#include <hip/hip_runtime.h>

__device__ float triangle(int n) { return n * (n + 1) / 2; }
