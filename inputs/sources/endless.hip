// The pass for gfx906 never ends, since it waits to read the pipe `endless`.
#if defined __gfx906__
#include "endless"
#elif defined FAIL
#error broken
#endif
