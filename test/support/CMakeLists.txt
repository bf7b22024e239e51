# Cases and buffers for any backend. Included as "support/<name>.hpp".
add_library(opslib_test_support STATIC
  conformance.cpp guarded_buffer.cpp move_case.cpp random_cases.cpp tsv.cpp)
target_include_directories(opslib_test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_compile_options(opslib_test_support PRIVATE -O1)
target_compile_definitions(opslib_test_support PRIVATE
  OPSLIB_CONFORMANCE_DIR="${PROJECT_SOURCE_DIR}/test/conformance")
target_link_libraries(opslib_test_support PUBLIC opslib::opslib opslib_warnings Threads::Threads)

add_library(opslib_random_chains STATIC random_chains.cpp)
target_compile_options(opslib_random_chains PRIVATE -O0)
target_link_libraries(opslib_random_chains PUBLIC opslib_test_support)

# opslib_add_kernel_library(<name> [<flag>...])
# The kernels behind "support/kernels.hpp", for files compiled for the same instruction set.
function(opslib_add_kernel_library name)
  add_library(${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp)
  target_compile_options(${name} PRIVATE -O2 ${ARGN})
  target_link_libraries(${name} PUBLIC opslib_test_support)
endfunction()

opslib_add_kernel_library(opslib_test_kernels)

# The widest kernels that this machine runs, under AddressSanitizer and UndefinedBehaviorSanitizer.
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
opslib_add_kernel_library(opslib_sanitized_kernels -O1)
target_compile_options(opslib_sanitized_kernels PUBLIC
  ${sanitize} -march=native)
target_link_options(opslib_sanitized_kernels PUBLIC ${sanitize})
