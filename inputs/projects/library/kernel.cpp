#include <hip/hip_runtime.h>

#include "answer.h"

__global__ void fill(int *value) { *value = ANSWER; }

int answer() {
    int count = 0;
    if (hipGetDeviceCount(&count) == hipSuccess && count > 0) {
        int *value = nullptr;
        if (hipMalloc(&value, sizeof *value) == hipSuccess) hipLaunchKernelGGL(fill, dim3(1), dim3(1), 0, 0, value);
    }
    return ANSWER;
}
