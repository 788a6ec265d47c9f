#include "tiny_hip.h"

__device__ int twice(int x);
__global__ void use(int *value) { *value = twice(*value); }
int main() { return 0; }
