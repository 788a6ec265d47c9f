# HIP's own package, with the options that it leaves out of hip::device for this platform.
include("${CMAKE_CURRENT_LIST_DIR}/../lib/cmake/hip/hip-config.cmake")
@TARGETS@
get_filename_component(_hipshim_compiler "${CMAKE_CXX_COMPILER}" NAME_WE)
if(TARGET hip::device AND _hipshim_compiler MATCHES "^hip(cc|cxx)$")
  set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:-xhip>" ${_hipshim_targets})
endif()
