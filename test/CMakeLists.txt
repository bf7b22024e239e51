find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

option(OPSLIB_FULL_TESTS "Add the slower suites" OFF)

# opslib_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [OPTIONS <flag>...])
# A GoogleTest program, and a CTest test that runs it. Its own files compile fast, at -O0 unless
# OPTIONS says otherwise; link opslib_test_kernels for optimised kernels.
function(opslib_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;OPTIONS")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -O0 ${arg_OPTIONS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} opslib_test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_subdirectory(support)
add_subdirectory(api)
add_subdirectory(compile)
add_subdirectory(consumer)
add_subdirectory(docs)
add_subdirectory(kernels)
add_subdirectory(dispatch)
add_subdirectory(fuzz)
add_subdirectory(runtime)
add_subdirectory(threads)
add_subdirectory(interop)
add_subdirectory(mpi)
add_subdirectory(opencl)
