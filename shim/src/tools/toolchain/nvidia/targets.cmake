# Many projects have AMD's GPUs as the default of GPU_TARGETS, so those are passed over.
string(REGEX MATCHALL "[^;, ]+" _hipshim_targets "${GPU_TARGETS}")
list(FILTER _hipshim_targets EXCLUDE REGEX "^(gfx|all$|default$|OFF$)")
list(TRANSFORM _hipshim_targets REPLACE "^([0-9].*)" "sm_\\1")
list(TRANSFORM _hipshim_targets REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=\\1>")
