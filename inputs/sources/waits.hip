// The passes for gfx900 and gfx906 wait until something is written to the pipes `a` and `b`.
#if defined __gfx900__
#include "a"
#elif defined __gfx906__
#include "b"
#endif
