// From hipshim. Clang 23 no longer declares these functions of the device libraries, and HIP's
// headers from before that clang call them for half precision.
#include_next <__clang_hip_libdevice_declares.h>

#if defined(__HIP__) && defined(__cplusplus) && !defined(__HIPSHIM_LIBDEVICE_DECLARES)
#define __HIPSHIM_LIBDEVICE_DECLARES

typedef _Float16 __2f16 __attribute__((ext_vector_type(2)));
typedef short __2i16 __attribute__((ext_vector_type(2)));

#define __HIPSHIM_DECLARE extern "C" __attribute__((device, const))
#define __HIPSHIM_UNARY(name)                                                                      \
  __HIPSHIM_DECLARE _Float16 __ocml_##name##_f16(_Float16);                                        \
  __HIPSHIM_DECLARE __2f16 __ocml_##name##_2f16(__2f16);                                           \
  __HIPSHIM_DECLARE float __ocml_##name##_f32(float);                                              \
  __HIPSHIM_DECLARE double __ocml_##name##_f64(double);

__HIPSHIM_UNARY(ceil)
__HIPSHIM_UNARY(exp)
__HIPSHIM_UNARY(exp10)
__HIPSHIM_UNARY(exp2)
__HIPSHIM_UNARY(fabs)
__HIPSHIM_UNARY(floor)
__HIPSHIM_UNARY(log)
__HIPSHIM_UNARY(log10)
__HIPSHIM_UNARY(log2)
__HIPSHIM_UNARY(rint)
__HIPSHIM_UNARY(sqrt)
__HIPSHIM_UNARY(trunc)

__HIPSHIM_DECLARE __2f16 __ocml_cos_2f16(__2f16);
__HIPSHIM_DECLARE __2f16 __ocml_rsqrt_2f16(__2f16);
__HIPSHIM_DECLARE __2f16 __ocml_sin_2f16(__2f16);
__HIPSHIM_DECLARE __2i16 __ocml_isinf_2f16(__2f16);
__HIPSHIM_DECLARE __2i16 __ocml_isnan_2f16(__2f16);
__HIPSHIM_DECLARE int __ocml_isinf_f16(_Float16);
__HIPSHIM_DECLARE int __ocml_isnan_f16(_Float16);
__HIPSHIM_DECLARE float __ocml_fmax_f32(float, float);
__HIPSHIM_DECLARE float __ocml_fmin_f32(float, float);
__HIPSHIM_DECLARE _Float16 __ocml_fma_f16(_Float16, _Float16, _Float16);
__HIPSHIM_DECLARE __2f16 __ocml_fma_2f16(__2f16, __2f16, __2f16);
__HIPSHIM_DECLARE float __ocml_fma_f32(float, float, float);
__HIPSHIM_DECLARE float __ockl_fdot2(__2f16, __2f16, float, bool);

#undef __HIPSHIM_UNARY
#undef __HIPSHIM_DECLARE
#endif
