// Edited again and again while clang is on standby.
#include "awaited.h"
#define FACTOR 2
#include "awaited.h"

__global__ void scale(int *p) { *p = FACTOR * offset() + __LINE__ + __COUNTER__ + 1/*edit*/; }
const char *file = __FILE__;
int warned() { return old(); }
