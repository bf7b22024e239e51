# The passes of each instruction set come from opslib::dispatch, which has them all.
opslib_add_test(convert_test UNITY
  SOURCES recipe.cpp agreement.cpp calls_test.cpp float8_test.cpp numbers_test.cpp tiles_test.cpp
  LIBRARIES opslib::dispatch opslib_test_kernels)
opslib_add_test(native_float8 SOURCES native_float8_test.cpp OPTIONS -march=native)

# Linking with the flag makes the processor flush subnormals.
function(add_fast_math_test name)
  opslib_add_test(${name} SOURCES fast_math_test.cpp OPTIONS -O2 -ffast-math ${ARGN})
  target_link_options(${name} PRIVATE -ffast-math)
endfunction()
add_fast_math_test(fast_math)

if(NOT OPSLIB_FULL_TESTS)
  return()
endif()
add_fast_math_test(fast_math_native -march=native)
target_compile_definitions(convert_test PRIVATE OPSLIB_FULL_TESTS)

# Flags that opslib::dispatch does not use.
function(add_pass_variant name)
  add_library(passes_${name} STATIC pass_variant.cpp)
  target_compile_options(passes_${name} PRIVATE -O2 ${ARGN})
  target_compile_definitions(passes_${name} PRIVATE PASS_VARIANT=${name} OPSLIB_ISA=variant_${name})
  target_link_libraries(passes_${name} PRIVATE opslib_test_support)
  target_link_libraries(convert_test PRIVATE passes_${name})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  add_pass_variant(baseline -march=x86-64)
  add_pass_variant(ivy_bridge -march=ivybridge)
  add_pass_variant(avx2_alone -march=x86-64 -mavx2)
endif()
