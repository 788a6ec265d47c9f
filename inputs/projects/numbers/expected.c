#ifndef SLOPE
#define SLOPE 2
#define OFFSET 3
#endif

float expected_line(int index) {
    int new = SLOPE * index + OFFSET; /* not C++ */
    return (float)new;
}
