// What the programs of this directory share. Each exits with 0 if the GPU's numbers are right.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

constexpr int COUNT = 1000;
constexpr int BLOCK = 250;

#define CHECK(call) check_status(call, #call)

inline void check_status(hipError_t status, const char *call) {
    if (status == hipSuccess) return;
    std::printf("%s: %s\n", call, hipGetErrorString(status));
    std::exit(1);
}

inline void exit_without_gpu() {
    int count = 0;
    if (hipGetDeviceCount(&count) == hipSuccess && count > 0) return;
    std::puts("no GPU");
    std::exit(77);
}

inline float *zeros_on_gpu() {
    void *values = nullptr;
    CHECK(hipMalloc(&values, COUNT * sizeof(float)));
    CHECK(hipMemset(values, 0, COUNT * sizeof(float)));
    return static_cast<float *>(values);
}

// The expected values are ones that a float holds exactly. Under -ffast-math, == may hold for a NaN.
inline int compare_one(const char *name, float value, float expected) {
    if (std::memcmp(&value, &expected, sizeof value) == 0) return 0;
    std::printf("%s is %g, not %g\n", name, value, expected);
    return 1;
}

inline int compare(const float *on_gpu, float (*expected)(int)) {
    float values[COUNT];
    CHECK(hipGetLastError());
    CHECK(hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost));
    for (int index = 0; index < COUNT; ++index) {
        std::string name = "element " + std::to_string(index);
        if (compare_one(name.c_str(), values[index], expected(index))) return 1;
    }
    return 0;
}
