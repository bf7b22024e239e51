# Cases and buffers for any backend. Included as "support/<name>.hpp".
add_library(opslib_test_support STATIC
  conformance.cpp guarded_buffer.cpp move_case.cpp pick_oracle.cpp random_cases.cpp tsv.cpp)
target_include_directories(opslib_test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_compile_options(opslib_test_support PRIVATE -O1)
set_target_properties(opslib_test_support PROPERTIES UNITY_BUILD ON)
target_compile_definitions(opslib_test_support PRIVATE
  OPSLIB_CONFORMANCE_DIR="${OPSLIB_TABLE_ROOT}/test/conformance")
target_link_libraries(opslib_test_support PUBLIC opslib::opslib opslib_warnings Threads::Threads)

# opslib_add_kernel_library(<name> [<flag>...])
# The engine behind "support/kernels.hpp", for files compiled for the same instruction set.
function(opslib_add_kernel_library name)
  add_library(${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp)
  target_compile_options(${name} PRIVATE -O2 ${ARGN})
  target_link_libraries(${name} PUBLIC opslib_test_support)
  # The linker keeps the first copy of an inline function. A test's own may lack these flags.
  target_link_options(${name} INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()

opslib_add_kernel_library(opslib_test_kernels)

# The widest kernels that this machine runs, under AddressSanitizer and UndefinedBehaviorSanitizer.
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
if(OPSLIB_FULL_TESTS)
  opslib_add_kernel_library(opslib_sanitized_kernels -O1)
  target_compile_options(opslib_sanitized_kernels PUBLIC ${sanitize})
else()
  # Less code for each check. Undefined behaviour is an illegal instruction, with no message. The
  # tests' own files check addresses by calls, which would triple the time of a sweep, and leave
  # pointers to AddressSanitizer.
  opslib_add_kernel_library(opslib_sanitized_kernels -Og ${OPSLIB_NO_FORCED_INLINING})
  target_compile_options(opslib_sanitized_kernels
    PUBLIC ${sanitize} -fsanitize-undefined-trap-on-error
    INTERFACE -fno-sanitize=null,alignment,pointer-overflow
              $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
endif()
target_compile_options(opslib_sanitized_kernels PUBLIC -march=native)
target_link_options(opslib_sanitized_kernels PUBLIC ${sanitize})

# opslib_precompile(<name> [HEADERS <header>...] [LIBRARIES <target>...])
# "support/kernels.hpp" and further headers, precompiled for unoptimised files.
function(opslib_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "extern const char ${name} = 0;\n")
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_compile_options(${name} PUBLIC -O0 ${OPSLIB_NO_FORCED_INLINING})
  target_link_libraries(${name} PUBLIC opslib_test_kernels ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS} <support/kernels.hpp>)
endfunction()

# opslib_reuse_headers(<target> <name of opslib_precompile>)
# Compiles the target at -O0 after those headers, and links the engine.
function(opslib_reuse_headers target headers)
  target_link_libraries(${target} PRIVATE ${headers})
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()

opslib_precompile(opslib_test_headers HEADERS <gtest/gtest.h> <random> LIBRARIES GTest::gtest)
if(OPSLIB_UNTIMED)
  find_package(OpenMP REQUIRED)
  opslib_precompile(opslib_program_headers
    HEADERS <chrono> <filesystem> <functional> <map> <random> LIBRARIES OpenMP::OpenMP_CXX)
endif()

add_library(opslib_random_chains STATIC random_chains.cpp)
opslib_reuse_headers(opslib_random_chains opslib_test_headers)
