// Even with -ffast-math, a negative number has a square.
#include "launch.h"

// The arguments are unknown to the compiler.
__global__ void power(float *values, float base, float exponent) {
    values[thread_number()] = roundf(powf(base, exponent));
}

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    power<<<COUNT / BLOCK, BLOCK>>>(values, -3, 2);
    return compare(values, [](int) { return 9.0f; });
}
