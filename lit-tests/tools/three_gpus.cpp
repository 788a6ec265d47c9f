// Preloaded in place of the runtime's calls that the doctor's trial program makes.
#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

static const char *const NAMES[] = {"gfx90a:xnack-", "gfx90a:xnack-", "gfx1030"};
static int current;

hipError_t hipGetDeviceCount(int *count) {
    *count = 3;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int gpu) {
    std::strcpy(properties->gcnArchName, NAMES[gpu]);
    return hipSuccess;
}

hipError_t hipSetDevice(int gpu) {
    current = gpu;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t size) {
    *memory = std::malloc(size);
    return hipSuccess;
}

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind) {
    std::memcpy(to, from, size);
    return hipSuccess;
}

hipError_t hipGetLastError() { return hipSuccess; }

static unsigned threads;

extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3 block, size_t, hipStream_t) {
    threads = block.x;
    return hipSuccess;
}

extern "C" hipError_t __hipPopCallConfiguration(dim3 *, dim3 *, size_t *, hipStream_t *) {
    return hipSuccess;
}

hipError_t hipLaunchKernel(const void *, dim3, dim3, void **arguments, size_t, hipStream_t) {
    if (current == 2) std::abort();
    float *values = *static_cast<float **>(arguments[0]);
    for (unsigned index = 0; current == 0 && index < threads; ++index) {
        values[index] = std::sqrt(values[index]);
    }
    return hipSuccess;
}
