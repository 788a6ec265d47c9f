#pragma once

#include <vector>

bool has_gpu();

// Computes a * x + y on the GPU. x and y must have the same size. Throws std::runtime_error if HIP fails.
std::vector<float> saxpy(float a, const std::vector<float> &x, std::vector<float> y);
