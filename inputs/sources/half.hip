#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#if __has_include(<hip/hip_bf16.h>)
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
#endif

__global__ void halves(__half *one, __half2 *two, float *sum) {
  *one = hexp(hlog2(hsqrt(__hfma(one[0], one[1], hceil(one[2])))));
  *two = h2sin(h2exp10(h2rsqrt(__hfma2(two[0], two[1], h2floor(__hisinf2(two[2]))))));
  *sum = amd_mixed_dot(two[0], two[1], *sum, false);
}

int main() { return 0; }
