// A kernel and a host function that both keep an array on the stack.
#include "tiny_hip.h"

__attribute__((noinline)) __device__ void mark(char *bytes, int index) { bytes[index] = 1; }

__global__ void look_up(int *values, int index) {
    char bytes[64];
    mark(bytes, index);
    values[0] = bytes[values[1]];
}

// With an argument, it writes past the end of its array.
int main(int count, char **) {
    volatile char bytes[8];
    bytes[4 * count] = 1;
    return 0;
}
