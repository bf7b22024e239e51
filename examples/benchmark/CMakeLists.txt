add_executable(example_benchmark custom_op.cpp)
target_link_libraries(example_benchmark PRIVATE opslib::opslib opslib_warnings benchmark::benchmark)
opslib_share_engine(example_benchmark)

add_test(NAME example.benchmark
  COMMAND example_benchmark --benchmark_filter=/1024 --benchmark_min_time=0.001)
set_tests_properties(example.benchmark PROPERTIES
  PASS_REGULAR_EXPRESSION "relu.*bytes_per_second.*copy.*bytes_per_second")
