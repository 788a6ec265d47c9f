// A kernel with the forms of code on which a flag for the host can break a device pass: virtual
// calls, a local whose address escapes, and math in a loop.
#include "tiny_hip.h"

struct Shape {
    __attribute__((host, device)) virtual float area(float side) { return side; }
};

__attribute__((noinline)) __device__ float area_of(Shape *shape, float side) { return shape->area(side); }

__global__ void measure(float *values, int count) {
    Shape shape;
    for (int index = 0; index < count; ++index) values[index] = area_of(&shape, __builtin_expf(values[index]));
}

int main() {}
