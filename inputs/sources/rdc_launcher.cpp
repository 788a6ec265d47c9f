// For an archive: a kernel that no other device code refers to, beside a host function.
#include "tiny_hip.h"

__global__ void set(int *value) { *value = 1; }
extern "C" int launch() { return 0; }
