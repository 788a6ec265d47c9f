// For -ffp-contract=off: the product is rounded before the sum. It is used as squares.cpp is.
#include "launch.h"

__global__ void unfused(float *values, float factor, float rounded_square) {
    values[thread_number()] = factor * factor - rounded_square;
}

int check_squares() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    unfused<<<COUNT / BLOCK, BLOCK>>>(values, 1 + 0x1p-12f, 1 + 0x1p-11f);
    return compare(values, [](int) { return 0.0f; });
}
