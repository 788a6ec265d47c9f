// Loads the kernel of squares.cpp from the file that -DMODULE names.
#include "check.h"

int main() {
    exit_without_gpu();
    float *values = zeros_on_gpu();
    hipModule_t module;
    hipFunction_t kernel;
    void *arguments[] = {&values};
    CHECK(hipModuleLoad(&module, MODULE));
    CHECK(hipModuleGetFunction(&kernel, module, "squares"));
    CHECK(hipModuleLaunchKernel(kernel, COUNT / BLOCK, 1, 1, BLOCK, 1, 1, 0, nullptr, arguments, nullptr));
    return compare(values, [](int n) { return float(n * n); });
}
