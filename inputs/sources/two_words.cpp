// Each side holds a word that only its own pass reads, from a header and from a macro.
#ifdef __NVCC__
#include <hip/hip_common.h>
#endif

#if defined __HIP_DEVICE_COMPILE__ || defined __CUDA_ARCH__
#include "gpu.h"
#ifndef GPU_SUFFIX
#define GPU_SUFFIX ""
#endif
#define WORD GPU_WORD GPU_SUFFIX
#else
#include "host.h"
#ifndef HOST_SUFFIX
#define HOST_SUFFIX ""
#endif
#define WORD ""
const char *host_word = HOST_WORD HOST_SUFFIX;
#endif

__attribute__((device)) char gpu_word[16] = WORD;
