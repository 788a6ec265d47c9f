#ifndef AWAITED_H
#define AWAITED_H
#include "tiny_hip.h"
#include <stddef.h>

static __device__ int offset() { return 1/*edit*/ + __LINE__ + __COUNTER__; }
const char *header = __FILE__;
[[deprecated]] int old();
inline int warned_in_header() { return old(); }
#endif
