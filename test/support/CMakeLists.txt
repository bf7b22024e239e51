# Cases and buffers for any backend. Included as "support/<name>.hpp".
add_library(opslib_test_support STATIC
  conformance.cpp guarded_buffer.cpp move_case.cpp random_cases.cpp tsv.cpp)
target_include_directories(opslib_test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_compile_options(opslib_test_support PRIVATE -O1)
target_compile_definitions(opslib_test_support PRIVATE
  OPSLIB_CONFORMANCE_DIR="${PROJECT_SOURCE_DIR}/test/conformance")
target_link_libraries(opslib_test_support PUBLIC opslib::opslib opslib_warnings Threads::Threads)

# The kernels behind "support/kernels.hpp", for files compiled without -march.
add_library(opslib_test_kernels STATIC kernels.cpp)
target_compile_options(opslib_test_kernels PRIVATE -O2)
target_link_libraries(opslib_test_kernels PUBLIC opslib_test_support)
