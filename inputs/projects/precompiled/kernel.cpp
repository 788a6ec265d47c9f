// The precompiled header supplies everything.
__global__ void number(int *values) { values[lane()] = lane(); }
