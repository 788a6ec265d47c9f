// Defines the symbol mark1, mark2, ... according to the MARK that the headers gave.
#include <hip/hip_runtime.h>
#define JOIN(a, b) a##b
#define NAME(number) JOIN(mark, number)
int NAME(MARK);
