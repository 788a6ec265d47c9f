// Device code in many forms. A function for both sides calls one of the host's, but no kernel reaches it.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <mma.h>
#include <optional>
#include <tuple>

int on_host(int);
template <class T> __host__ __device__ T either(T x) { return on_host(x); }
int only_on_host() { return either(1); }

// A kernel's parameter, member, label and local variable have these names too.
int count, size, done, i;

struct Shape {
    virtual void only_on_host() {}
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};

struct Square : Shape {
    int size = 2;
    __device__ int area() const override { return size * size; }
};

// Its padding makes nvcc copy it with a function of its own.
struct Particle {
    double place = 0;
    int kind = 0;
    constexpr int checked_kind() const { return assert(kind >= 0), kind; }
};

__global__ void move(Particle *to, const Particle *from) {
    *to = *from;
    to->kind = from->checked_kind();
}

__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;

__global__ void __launch_bounds__(64) forms(int *p, const int count, __half *matrix) {
    __shared__ int shared[64];
    Square squares[2];
    Shape *shape = new Square;
    for (int i = 0; i < count; i++) {
        if (p[i] == '"') goto done;
        shared[threadIdx.x] += squares[i].size + chosen(i);
    }
done:
    auto [low, high] = std::make_tuple(p[0], p[1]);
    std::optional<int> maybe = std::clamp(p[2], low, high);
    assert(maybe.has_value());
    p[3] = *maybe + shape->area() + std::sqrt(float(low)) / high + shared[warpSize];
    std::printf("on_host(\"%d\") {\n", p[3]);
    delete shape;

    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> tile;
    load_matrix_sync(tile, matrix, 16);
    matrix[0] = tile.x[0];
}
