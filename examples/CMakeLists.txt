# Each example is a folder with a CMakeLists.txt of its own, and checks its results under ctest.
include_directories(.)  # for expect.hpp

add_subdirectory(conversions)
add_subdirectory(image)
add_subdirectory(nv12)
add_subdirectory(onnx)
add_subdirectory(paged_cache)
add_subdirectory(runtime)
add_subdirectory(safetensors)

if(BUILD_TESTING AND Python_EXECUTABLE)  # one that has what python/tests/install installs
  add_subdirectory(python)
endif()

find_package(benchmark QUIET)
if(TARGET benchmark::benchmark)
  add_subdirectory(benchmark)
endif()

if(TARGET opslib::opencl)
  add_subdirectory(opencl)
endif()
