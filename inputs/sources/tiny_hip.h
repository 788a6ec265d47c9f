// The least that clang needs to compile a kernel. With -nogpuinc, it stands in for HIP's headers,
// which take about a second in every pass.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
