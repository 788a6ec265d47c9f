// Launches a kernel of a shared library, which takes one runtime for both.
#include "launch.h"

extern "C" __global__ void squares(float *values);

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    squares<<<COUNT / BLOCK, BLOCK>>>(values);
    return compare(values, [](int n) { return float(n * n); });
}
