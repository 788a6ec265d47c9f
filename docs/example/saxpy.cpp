#include "saxpy.h"

#include <hip/hip_runtime.h>

#include <memory>
#include <stdexcept>

namespace {

void check(hipError_t status) {
    if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

struct FreeOnGpu {
    void operator()(float *values) const { (void)hipFree(values); }
};

using GpuArray = std::unique_ptr<float, FreeOnGpu>;

GpuArray copy_to_gpu(const std::vector<float> &values) {
    const size_t bytes = values.size() * sizeof(float);
    float *memory = nullptr;
    check(hipMalloc(&memory, bytes));
    GpuArray array(memory);
    check(hipMemcpy(memory, values.data(), bytes, hipMemcpyHostToDevice));
    return array;
}

} // namespace

__global__ void saxpy_kernel(size_t count, float a, const float *x, float *y) {
    const size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index < count) y[index] += a * x[index];
}

bool has_gpu() {
    int count = 0;
    return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

std::vector<float> saxpy(float a, const std::vector<float> &x, std::vector<float> y) {
    if (y.empty()) return y;
    const GpuArray gpu_x = copy_to_gpu(x);
    const GpuArray gpu_y = copy_to_gpu(y);

    const unsigned threads = 256;
    const unsigned blocks = (y.size() + threads - 1) / threads;
    saxpy_kernel<<<blocks, threads>>>(y.size(), a, gpu_x.get(), gpu_y.get());
    check(hipGetLastError());

    check(hipMemcpy(y.data(), gpu_y.get(), y.size() * sizeof(float), hipMemcpyDeviceToHost));
    return y;
}
