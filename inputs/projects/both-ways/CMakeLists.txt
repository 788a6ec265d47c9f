# With -DWAY=HIP it uses CMake's HIP language, and with -DWAY=CXX the target hip::device.
cmake_minimum_required(VERSION 3.21)
project(both_ways CXX ${WAY})
find_package(hip REQUIRED)
set(numbers ../numbers)

function(with_kernels target)
  target_sources(${target} PRIVATE ${ARGN})
  if(WAY STREQUAL "HIP" OR ARGN MATCHES "\\.hip$")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${WAY})
  endif()
  target_link_libraries(${target} PRIVATE hip::device)
endfunction()

add_library(unfused SHARED)
with_kernels(unfused ${numbers}/unfused.hip)
target_compile_options(unfused PRIVATE -ffp-contract=off)
add_executable(unfused_user ${numbers}/library_user.cpp)
target_link_libraries(unfused_user PRIVATE unfused)

add_library(callee STATIC)
with_kernels(callee ${numbers}/callee.cpp)
target_compile_options(callee PUBLIC -fgpu-rdc)
target_link_options(callee PUBLIC -fgpu-rdc)

add_executable(separate)
with_kernels(separate ${numbers}/caller.cpp)
target_link_libraries(separate PRIVATE callee)
