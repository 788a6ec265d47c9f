// From hipshim. In C++26, libstdc++ 16 makes placement delete constexpr, which clang takes to mean
// "for both sides". That clashes with clang's own device version, unless this one is declared first.
#if defined(__HIP__) && defined(__device__)
__attribute__((device)) inline void operator delete(void *, void *) noexcept;
__attribute__((device)) inline void operator delete[](void *, void *) noexcept;
#endif

#include_next <new>
