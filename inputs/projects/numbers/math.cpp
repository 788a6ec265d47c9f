// The math library gives infinities, unless an option has said that there are none.
#include <hip/hip_runtime.h>

#include <cmath>

#include "check.h"

// The argument is unknown to the compiler.
__global__ void overflow(float *values, float large) {
    values[0] = expm1f(large);
    values[1] = -logf(large - 200);
}

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    hipLaunchKernelGGL(overflow, dim3(1), dim3(1), 0, 0, values, 200.0f);
    return compare(values, [](int index) { return index < 2 ? INFINITY : 0; });
}
