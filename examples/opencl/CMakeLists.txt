# One unit without optimisation, for a short build.
add_executable(example_opencl custom_op.cpp kv_cache.cpp main.cpp)
target_link_libraries(example_opencl PRIVATE opslib::opencl opslib_warnings)
target_compile_options(example_opencl PRIVATE -O0)
set_target_properties(example_opencl PROPERTIES UNITY_BUILD ON)
opslib_share_engine(example_opencl)

add_test(NAME example.opencl COMMAND example_opencl)
set_tests_properties(example.opencl PROPERTIES SKIP_RETURN_CODE 77)
