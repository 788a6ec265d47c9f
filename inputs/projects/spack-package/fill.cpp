#include <cstdio>
#include <hip/hip_version.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

int main(int count, char **) {
    // With no argument it needs no GPU.
    int *numbers = nullptr;
    if (count > 1 && hipMalloc(&numbers, 64 * sizeof(int)) == hipSuccess) {
        thrust::fill(thrust::device, numbers, numbers + 64, count);
    }
    std::printf("built with HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
}
