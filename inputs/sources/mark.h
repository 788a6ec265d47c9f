// Stands in for a header of HIP, in the tests of the header cache.
#ifndef MARK
#define MARK 1
#endif
#if __has_include(<optional_part.h>)
#undef MARK
#define MARK 6
#endif
