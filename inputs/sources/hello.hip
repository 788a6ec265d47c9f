// Runs a small kernel, or says that there is no GPU to run it on.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void shape(float *values) {
    float x = values[threadIdx.x];
    values[threadIdx.x] = powf(x, 2.5f) + logf(x) + sqrtf(x);
    printf("lane %d of %d\n", int(threadIdx.x), int(warpSize));
}

int main() {
    std::printf("built with HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
    int count = 0;
    if (hipGetDeviceCount(&count) != hipSuccess || count == 0) {
        std::puts("no GPU here, so the kernel was not launched");
        return 0;
    }
    float value = 4.0f, *on_device = nullptr;
    if (hipMalloc(&on_device, sizeof value) != hipSuccess) return 1;
    if (hipMemcpy(on_device, &value, sizeof value, hipMemcpyHostToDevice) != hipSuccess) return 1;
    hipLaunchKernelGGL(shape, dim3(1), dim3(1), 0, 0, on_device);
    if (hipMemcpy(&value, on_device, sizeof value, hipMemcpyDeviceToHost) != hipSuccess) return 1;
    std::printf("the kernel gave %g\n", value);
}
