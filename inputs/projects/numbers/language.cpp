// What clang allows by default: a constexpr function, a device lambda, and a template of another file.
#include <algorithm>

#include "launch.h"

template <class T> __global__ void count_from(T *values, T first);

template <class T> __host__ __device__ T positive(T x) { return std::max(x, T(0)); }

template <class Work> __global__ void for_each(Work work) { work(thread_number()); }

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    count_from<<<COUNT / BLOCK, BLOCK>>>(values, -500.0f);
    for_each<<<COUNT / BLOCK, BLOCK>>>([=] __device__(int n) { values[n] = positive(values[n]); });
    return compare(values, [](int n) { return n < 500 ? 0.0f : n - 500; });
}
