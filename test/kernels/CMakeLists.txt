include(CheckCXXSourceRuns)

# One sweep, compiled once and linked with the kernels of each instruction set.
add_library(opslib_sweep OBJECT
  families.cpp kernels_test.cpp movers.cpp sweep.cpp tuning_test.cpp)
target_compile_options(opslib_sweep PRIVATE -O1)
set_source_files_properties(kernels_test.cpp tuning_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(sweep.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
target_link_libraries(opslib_sweep PUBLIC opslib_test_support GTest::gtest)

# opslib_add_sweep(<name> <kernel library> [EVERY <n>])
# EVERY thins out the cases.
function(opslib_add_sweep name library)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EVERY" "")
  add_executable(${name})
  target_link_libraries(${name} PRIVATE opslib_sweep ${library})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  if(arg_EVERY)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT OPSLIB_SWEEP_EVERY=${arg_EVERY})
  endif()
endfunction()

# Where the processor lacks the feature, nothing is built: opslib::dispatch shows that it compiles.
function(opslib_add_x86_sweep name march feature)
  string(MAKE_C_IDENTIFIER OPSLIB_HAS_${feature} has_feature)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }" ${has_feature})
  if(${has_feature})
    opslib_add_kernel_library(opslib_${name}_kernels -march=${march})
    opslib_add_sweep(kernels_${name} opslib_${name}_kernels ${ARGN})
  else()
    add_test(NAME kernels_${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no ${feature} here")
    set_tests_properties(kernels_${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  endif()
endfunction()

opslib_add_sweep(kernels_baseline opslib_test_kernels)
if(OPSLIB_FULL_TESTS)
  opslib_add_sweep(kernels_sanitized opslib_sanitized_kernels EVERY 2)
else()
  opslib_add_sweep(kernels_sanitized opslib_sanitized_kernels EVERY 7)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  opslib_add_x86_sweep(avx2 x86-64-v3 avx2)
  opslib_add_x86_sweep(avx512 x86-64-v4 avx512bw)
  if(OPSLIB_FULL_TESTS)
    # These have the same kernels, in other instructions.
    opslib_add_x86_sweep(sse4_2 x86-64-v2 sse4.2)
    opslib_add_x86_sweep(ssse3 core2 ssse3 EVERY 5)
    opslib_add_x86_sweep(avx sandybridge avx EVERY 5)
    opslib_add_x86_sweep(avx512vbmi icelake-server avx512vbmi2 EVERY 5)
  endif()
endif()
