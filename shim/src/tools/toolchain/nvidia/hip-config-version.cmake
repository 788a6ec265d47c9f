include("${CMAKE_CURRENT_LIST_DIR}/../lib/cmake/hip/hip-config-version.cmake" OPTIONAL)
if(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/../lib/cmake/hip/hip-config.cmake")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
