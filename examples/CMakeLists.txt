# Each example is a folder with a CMakeLists.txt of its own, and checks its results under ctest.
add_subdirectory(image)
add_subdirectory(runtime)

if(TARGET opslib::opencl)
  add_subdirectory(opencl)
endif()
