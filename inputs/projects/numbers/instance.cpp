// The kernel that language.cpp only declares.
#include "launch.h"

template <class T> __global__ void count_from(T *values, T first) {
    values[thread_number()] = first + thread_number();
}

template __global__ void count_from(float *, float);
