add_executable(example_paged_cache on_cpu.cpp)
target_link_libraries(example_paged_cache PRIVATE opslib::opslib opslib_warnings)
opslib_share_engine(example_paged_cache)
add_test(NAME example.paged_cache COMMAND example_paged_cache)

if(TARGET opslib::opencl)
  add_executable(example_paged_cache_opencl on_opencl.cpp)
  target_link_libraries(example_paged_cache_opencl PRIVATE opslib::opencl opslib_warnings)
  target_compile_options(example_paged_cache_opencl PRIVATE -O0)  # the device does the work
  opslib_share_engine(example_paged_cache_opencl)
  add_test(NAME example.paged_cache_opencl COMMAND example_paged_cache_opencl)
  set_tests_properties(example.paged_cache_opencl PROPERTIES SKIP_RETURN_CODE 77)
endif()
