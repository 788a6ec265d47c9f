# A package that Spack builds: one program with hip::device and rocThrust, and one in the HIP language.
cmake_minimum_required(VERSION 3.21)
project(package C CXX HIP)
find_package(hip REQUIRED)
find_package(rocthrust REQUIRED)
message(STATUS "packages: ${hip_DIR} ${rocthrust_DIR}")

add_executable(by_hipcc fill.cpp)
target_compile_features(by_hipcc PRIVATE cxx_std_17)
target_link_libraries(by_hipcc hip::device roc::rocthrust)

add_executable(by_language ../../sources/hello.hip)
