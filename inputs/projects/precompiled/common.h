#include <vector>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#ifndef HOST_ONLY
__device__ inline int lane() { return threadIdx.x; }
#endif
