cmake_minimum_required(VERSION 3.21)
project(precompiled CXX)

add_executable(program kernel.cpp host.cpp)
target_compile_options(program PRIVATE --offload-arch=gfx90a -Werror)
target_precompile_headers(program PRIVATE common.h)
# This one is compiled as plain C++.
set_source_files_properties(host.cpp PROPERTIES LANGUAGE CXX COMPILE_DEFINITIONS HOST_ONLY)
