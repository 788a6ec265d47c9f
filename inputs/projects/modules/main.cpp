#include <hip/hip_runtime.h>

__global__ void clear(int *value) { *value = 0; }
int main() { return 0; }
