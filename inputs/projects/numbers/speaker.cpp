// Its printf gives the program a table of formats. It is never launched.
#include <hip/hip_runtime.h>

__global__ void speak(int number) { printf("%d\n", number); }
