// Every pass has two warnings.
#include <hip/hip_runtime.h>
#warning first
__global__ void compare() { 1 == 2; }
