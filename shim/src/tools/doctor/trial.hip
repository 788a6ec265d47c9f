// Without an argument, it does nothing. With "list", it prints the target of each GPU that the
// runtime sees. With a number, it launches a kernel on that GPU and checks the result.
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#ifdef __HIP_PLATFORM_AMD__
#if __has_include(<hip/hip_bf16.h>)
#include <hip/hip_bf16.h>
#endif
#if __has_include(<hip/hip_fp8.h>)
#include <hip/hip_fp8.h>
#endif
#endif

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static const int COUNT = 128;

// Only compiled: these headers are the likeliest to break on a mismatched install.
__global__ void probe(float *x) {
  float value = powf(x[threadIdx.x], 1.5f);
#ifdef __HIP_PLATFORM_AMD__
  value = __half2float(hexp(__float2half(value)));
#if __cplusplus >= 201703L
  std::array<float, 2> pair = {value, 1};
  value = pair[threadIdx.x % 2];
#endif
#endif
  x[threadIdx.x] = value;
}

__global__ void take_roots(float *x) { x[threadIdx.x] = sqrtf(x[threadIdx.x]); }

#define CHECK(call) check(call, #call)

static void check(hipError_t status, const char *call) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s gives %s\n", call, hipGetErrorName(status));
  std::exit(1);
}

static int list() {
  int count = 0;
  CHECK(hipGetDeviceCount(&count));
  for (int index = 0; index < count; ++index) {
    hipDeviceProp_t gpu;
    CHECK(hipGetDeviceProperties(&gpu, index));
#ifdef __HIP_PLATFORM_AMD__
    std::printf("GPU %s\n", gpu.gcnArchName);
#else
    std::printf("GPU sm_%d%d\n", gpu.major, gpu.minor);
#endif
  }
  return 0;
}

static int launch(int gpu) {
  float values[COUNT];
  for (int index = 0; index < COUNT; ++index) values[index] = float((index + 2) * (index + 2));

  void *on_gpu = NULL;
  CHECK(hipSetDevice(gpu));
  CHECK(hipMalloc(&on_gpu, sizeof values));
  CHECK(hipMemcpy(on_gpu, values, sizeof values, hipMemcpyHostToDevice));
  hipLaunchKernelGGL(take_roots, 1, COUNT, 0, 0, static_cast<float *>(on_gpu));
  CHECK(hipGetLastError());
  CHECK(hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost));

  for (int index = 0; index < COUNT; ++index) {
    const float root = float(index + 2);
    if (std::fabs(values[index] - root) < 0.01f) continue;
    std::fprintf(stderr, "the kernel gives %g in place of %g\n", double(values[index]), double(root));
    return 1;
  }
  return 0;
}

int main(int count, char **words) {
  std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.empty()) return 0;
  return arguments[0] == "list" ? list() : launch(std::atoi(arguments[0].c_str()));
}
