project('mixed', 'c', 'cpp')
cpp = meson.get_compiler('cpp')
message('verdicts:', cpp.has_argument('-fgpu-rdc'), cpp.has_argument('-fno-such-flag'), cpp.has_header('hip/hip_runtime.h'))

kernel = shared_library('kernel', '../library/kernel.cpp', cpp_args: '--offload-arch=gfx900')
executable('app', '../library/main.cpp', '../library/plain.c', link_with: kernel)
