// A heavy file: most of its time goes into rocPRIM's templates.
#include <hip/hip_runtime.h>

#include <rocprim/rocprim.hpp>

hipError_t sum(void *scratch, size_t &size, const int *input, int *output, size_t count) {
    return rocprim::reduce(scratch, size, input, output, count, rocprim::plus<int>());
}

hipError_t sort(void *scratch, size_t &size, const int *input, int *output, size_t count) {
    return rocprim::radix_sort_keys(scratch, size, input, output, count);
}

int main() { return 0; }
