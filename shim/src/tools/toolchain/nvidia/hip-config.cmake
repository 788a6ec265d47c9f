# HIP's own package, with what it leaves out of its targets for NVIDIA.
include("${CMAKE_CURRENT_LIST_DIR}/../lib/cmake/hip/hip-config.cmake")
@TARGETS@
get_filename_component(_hipshim_compiler "${CMAKE_CXX_COMPILER}" NAME_WE)
get_filename_component(_hipshim_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
get_filename_component(_hipshim_runtime "${_hipshim_root}/@LIBRARIES@/libcudart.so" REALPATH)
if(TARGET hip::device AND _hipshim_compiler MATCHES "^hip(cc|cxx)$")
  set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:-xhip>" ${_hipshim_targets})
elseif(TARGET hip::host AND EXISTS "${_hipshim_runtime}")
  set_property(TARGET hip::host APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS "__HIP_PLATFORM_NVIDIA__=")
  set_property(TARGET hip::host APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES
    "${_hipshim_root}/include" "${_hipshim_root}/@HEADERS@")
  set_property(TARGET hip::host APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${_hipshim_runtime}")
endif()
