cmake_minimum_required(VERSION 3.21)
project(portable C CXX)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror)
find_package(Threads REQUIRED)

add_library(kernel SHARED ../library/kernel.cpp)
set_target_properties(kernel PROPERTIES SOVERSION 3)
target_compile_options(kernel PRIVATE --offload-arch=${GPU})
add_library(plain STATIC ../library/plain.c)
add_executable(app ../library/main.cpp)
target_link_libraries(app kernel plain Threads::Threads)
