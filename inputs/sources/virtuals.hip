// Pure and deleted virtual functions make device code refer to functions of the prefix.
#include <hip/hip_runtime.h>

struct Shape {
    __device__ virtual int sides() const = 0;
    __device__ virtual void retired() = delete;
    __device__ Shape(Shape **self) { *self = this, __threadfence(); }
};
struct Square : Shape {
    using Shape::Shape;
    __device__ int sides() const override { return 4; }
};
__global__ void make(Shape **shape) { new Square(shape); }
