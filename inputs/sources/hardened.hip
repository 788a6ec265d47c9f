// A kernel with what a distribution's flags trip over: a local array, a math function, and a
// container of the standard library.
#include <hip/hip_runtime.h>

#include <array>

__attribute__((noinline)) __device__ void mark(char *bytes, int index) { bytes[index] = 1; }

__global__ void look_up(float *values, int index) {
    char bytes[64] = {};
    mark(bytes, index);
    std::array<float, 4> table{1, 2, 3, 4};
    values[0] = expf(table[index]) + bytes[threadIdx.x];
}

// With an argument, it reads past the end of an array.
int main(int count, char **) {
    std::array<int, 2> zeros{};
    return zeros[count];
}
