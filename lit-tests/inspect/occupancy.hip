// Kernels that are held back by each thing that limits occupancy, alone and together.
#include "../../inputs/sources/tiny_hip.h"

#define BOUND(size) __attribute__((amdgpu_flat_work_group_size(1, size)))
#define KERNEL(vgpr, sgpr, lds, size)                                                    \
    extern "C" __global__ BOUND(size) void k_##vgpr##_##sgpr##_##lds##_##size(int *out) { \
        __attribute__((shared)) volatile char shared[lds];                               \
        asm volatile("" ::: #vgpr, #sgpr);                                               \
        *out = shared[*out];                                                             \
    }
#define BY_SIZE(vgpr, sgpr, lds) \
    KERNEL(vgpr, sgpr, lds, 64) KERNEL(vgpr, sgpr, lds, 192) KERNEL(vgpr, sgpr, lds, 256) KERNEL(vgpr, sgpr, lds, 1024)

KERNEL(v23, s9, 1, 64) KERNEL(v24, s9, 1, 64) KERNEL(v48, s9, 1, 64) KERNEL(v64, s9, 1, 64)
KERNEL(v95, s9, 1, 64) KERNEL(v96, s9, 1, 64) KERNEL(v130, s9, 1, 64) KERNEL(v255, s9, 1, 64)
KERNEL(v3, s50, 1, 64) KERNEL(v3, s70, 1, 64) KERNEL(v3, s82, 1, 64) KERNEL(v3, s90, 1, 64) KERNEL(v3, s99, 1, 64)
BY_SIZE(v3, s9, 1) BY_SIZE(v3, s9, 3000) BY_SIZE(v3, s9, 9000) BY_SIZE(v40, s9, 21000) BY_SIZE(v3, s9, 32768)
KERNEL(v3, s9, 2204, 32) KERNEL(v3, s9, 2592, 32) KERNEL(v3, s9, 4144, 64) KERNEL(v3, s9, 5430, 64) KERNEL(v3, s9, 6700, 32)

extern "C" __global__ BOUND(64) __attribute__((amdgpu_waves_per_eu(1, 3))) void k_limited(int *out) { *out = 1; }
