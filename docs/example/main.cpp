#include "saxpy.h"

#include <cstdio>

// CMakeLists.txt tells ctest that this status means "skipped".
constexpr int skipped = 77;

int main() {
    if (!has_gpu()) {
        std::puts("there is no GPU to run the kernel on");
        return skipped;
    }
    const std::vector<float> result = saxpy(2, {1, 2, 3}, {10, 20, 30});
    std::printf("%g %g %g\n", result[0], result[1], result[2]);
    return result == std::vector<float>{12, 24, 36} ? 0 : 1;
}
