// Negates and sums on the GPU, but only when it is given an argument.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

int main(int count, char **) {
    if (count < 2) return 0;
    thrust::device_vector<int> values(100, count);
    thrust::transform(values.begin(), values.end(), values.begin(), thrust::negate<int>());
    return thrust::reduce(values.begin(), values.end());
}
