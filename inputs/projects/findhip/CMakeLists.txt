cmake_minimum_required(VERSION 3.21)
project(legacy C CXX)
set(CMAKE_HIP_ARCHITECTURES OFF)
find_package(HIP MODULE REQUIRED)
message(STATUS "hipcc: ${HIP_HIPCC_EXECUTABLE} ${HIP_VERSION}")

set_source_files_properties(../library/kernel.cpp PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_executable(app ../library/main.cpp ../library/kernel.cpp ../library/plain.c HIPCC_OPTIONS --offload-arch=gfx900)
