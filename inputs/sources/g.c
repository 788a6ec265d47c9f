/* Valid C, but not C++. */
int class(void) { return 1; }
