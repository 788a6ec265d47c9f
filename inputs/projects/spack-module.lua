-- The run environment of Spack's hip package.
local hip = "@HIP@"
local llvm = "@LLVM@"
setenv("ROCM_PATH", hip)
setenv("HIP_PLATFORM", "amd")
setenv("HIP_COMPILER", "clang")
setenv("HIP_CLANG_PATH", llvm .. "/bin")
setenv("LLVM_PATH", llvm)
setenv("DEVICE_LIB_PATH", llvm .. "/amdgcn/bitcode")
setenv("HIP_DEVICE_LIB_PATH", llvm .. "/amdgcn/bitcode")
setenv("HIPCC_COMPILE_FLAGS_APPEND", " --rocm-path=" .. hip .. "  --rocm-path=" .. hip)
setenv("HIPCC_LINK_FLAGS_APPEND", "--rocm-path=" .. hip)
prepend_path("LD_LIBRARY_PATH", hip .. "/lib")
