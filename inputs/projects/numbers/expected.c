float expected_line(int index) {
    int new = 2 * index + 3; /* not C++ */
    return (float)new;
}
