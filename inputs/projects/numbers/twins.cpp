// Uses the two copies of twin.cpp.
#include "check.h"

namespace first {
void set(float value);
void add(float *values);
}
namespace second {
void set(float value);
void add(float *values);
}

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    first::set(1);
    second::set(20);
    first::add(values);
    second::add(values);
    return compare(values, [](int) { return 21.0f; });
}
