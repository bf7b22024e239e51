target_link_libraries(opslib_dispatch PRIVATE opslib_warnings)
# As a user's flags may have it. The tests of NaN in convert/ show that it has no effect.
target_compile_options(opslib_dispatch PRIVATE -ffast-math)
opslib_add_test(dispatch_test SOURCES dispatch_test.cpp LIBRARIES opslib::dispatch opslib_test_kernels)
if(OPSLIB_FULL_TESTS)
  add_test(NAME dispatch_universal COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-universal)
endif()

# The rest emulates older processors, which the sanitizers' runtimes do not survive.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=|-march=")
  return()
endif()
find_program(OPSLIB_QEMU qemu-x86_64 REQUIRED)

function(add_emulated_dispatch_test processor instruction_set)
  string(MAKE_C_IDENTIFIER dispatch_as_${processor} name)
  add_test(NAME ${name}
    COMMAND ${OPSLIB_QEMU} -cpu ${processor} $<TARGET_FILE:dispatch_test> --gtest_brief=1 ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT EXPECTED_INSTRUCTION_SET=${instruction_set})
endfunction()

add_emulated_dispatch_test(Opteron_G1 sse2)
add_emulated_dispatch_test(Nehalem sse4.2)
add_emulated_dispatch_test(Haswell avx2)
add_emulated_dispatch_test(SandyBridge sse4.2 --gtest_filter=*Picks*)
# The processor has AVX2, but the operating system does not save its registers.
add_emulated_dispatch_test(Haswell,-xsave sse4.2 --gtest_filter=*Picks*)

set(check_symbols ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols)
add_test(NAME dispatch_symbols COMMAND ${check_symbols} private $<TARGET_FILE:opslib_dispatch>)

set(levels O0)
if(OPSLIB_FULL_TESTS)
  list(APPEND levels O2)
endif()
foreach(level ${levels})
  foreach(march nehalem haswell)
    add_library(mixed_${march}_${level} OBJECT mixed_part.cpp)
    target_compile_options(mixed_${march}_${level} PRIVATE -${level} -march=${march})
    target_compile_definitions(mixed_${march}_${level} PRIVATE MIXED_PART=${march}_part)
    target_link_libraries(mixed_${march}_${level} PRIVATE opslib::opslib opslib_warnings)
    set(${march} $<TARGET_OBJECTS:mixed_${march}_${level}>)
  endforeach()
  add_test(NAME mixed_symbols_${level} COMMAND ${check_symbols} apart ${nehalem} ${haswell})

  add_executable(mixed_nehalem_first_${level} ${nehalem} ${haswell})
  add_executable(mixed_haswell_first_${level} ${haswell} ${nehalem})
  foreach(program mixed_nehalem_first_${level} mixed_haswell_first_${level})
    target_link_libraries(${program} PRIVATE mixed_main)
    set(processors Nehalem Haswell)
    # Unoptimised, the standard library's own functions come from the first file: see
    # docs/backends.md. The check of symbols covers opslib's.
    if(program STREQUAL mixed_haswell_first_O0)
      set(processors Haswell)
    endif()
    foreach(processor ${processors})
      add_test(NAME ${program}_as_${processor}
        COMMAND ${OPSLIB_QEMU} -cpu ${processor} $<TARGET_FILE:${program}> ${processor})
    endforeach()
  endforeach()
endforeach()
add_library(mixed_main STATIC mixed_main.cpp)
target_link_libraries(mixed_main PRIVATE opslib::opslib opslib_warnings)
