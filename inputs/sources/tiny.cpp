#include "tiny_hip.h"

__global__ void scale(float *value, float factor) { *value *= factor; }
