cmake_minimum_required(VERSION 3.21)
project(language C CXX HIP)
message(STATUS "root: ${CMAKE_HIP_COMPILER_ROCM_ROOT}")
find_package(hip REQUIRED)
message(STATUS "package: ${hip_DIR}")

set_source_files_properties(../library/kernel.cpp PROPERTIES LANGUAGE HIP)
add_executable(app ../library/main.cpp ../library/kernel.cpp ../library/plain.c)
