int plain_c(void) {
    int class = 1; /* not C++ */
    return class;
}
