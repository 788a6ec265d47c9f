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
#include <string>
#include <vector>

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

int main(int count, char **words) {
  std::vector<std::string> arguments(words + 1, words + count);
  if (!arguments.empty()) hipLaunchKernelGGL(probe, 1, 1, 0, 0, nullptr);
}
