// A copy of this file and its header is edited between builds.
#include "launch.h"
#include "edited.h"

extern "C" float expected_line(int index);

__global__ void count_up(float *values) { values[thread_number()] = thread_number(); }

__global__ void scale(float *values) { values[thread_number()] *= 2; }

__global__ void shift(float *values) { values[thread_number()] += OFFSET; }

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    launch(count_up, values);
    launch(scale, values);
    launch(shift, values);
    return compare(values, expected_line);
}
