cmake_minimum_required(VERSION 3.21)
project(saxpy LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)

find_package(hip REQUIRED)

# hip::device compiles a target's sources for each GPU in GPU_TARGETS.
add_library(saxpy saxpy.cpp)
target_link_libraries(saxpy PRIVATE hip::device)

# The library brings HIP's runtime with it.
add_executable(check_saxpy main.cpp)
target_link_libraries(check_saxpy PRIVATE saxpy)

enable_testing()
add_test(NAME saxpy COMMAND check_saxpy)
set_tests_properties(saxpy PROPERTIES SKIP_RETURN_CODE 77)
