// From hipshim. Without optimization, libstdc++ 15 and later check preconditions, and report a
// failure through a host function. Before release 21, clang has no such function for the GPU.
#include_next <bits/c++config.h>

#if defined(__HIP__) && _GLIBCXX_RELEASE >= 15 && !defined(__HIPSHIM_DEVICE_ASSERT_FAIL)
#define __HIPSHIM_DEVICE_ASSERT_FAIL
extern "C++" {
namespace std {
__attribute__((device, noreturn)) inline void
__glibcxx_assert_fail(const char *, int, const char *, const char *) noexcept {
  __builtin_trap();
}
} // namespace std
}
#endif
