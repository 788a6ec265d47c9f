cmake_minimum_required(VERSION 3.21)
project(pinned CXX)

configure_file(../../sources/hello.hip hello.cpp COPYONLY)
add_executable(hello ${CMAKE_BINARY_DIR}/hello.cpp)
