// Only the host pass sees the second kernel, so the GPU's code lacks it.
#include "tiny_hip.h"

__global__ void present(int *out) { *out = 1; }

#if !defined __HIP_DEVICE_COMPILE__ || defined SOUND || defined __gfx906__
template <int N> static __global__ void forgotten(int *out) { *out = N; }
void *used = (void *)forgotten<7>;
#endif

int main() { return 0; }
