find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

option(OPSLIB_FULL_TESTS "Add the slower suites" OFF)

# opslib_add_test(<name> [UNITY] SOURCES <file>... [LIBRARIES <target>...] [OPTIONS <flag>...])
# A GoogleTest program, and a CTest test that runs it. Its own files compile fast, at -O0 unless
# OPTIONS says otherwise; link opslib_test_kernels for optimised kernels. UNITY compiles the files
# as one, so that they instantiate each template once.
function(opslib_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNITY" "" "SOURCES;LIBRARIES;OPTIONS")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${arg_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -O0 ${arg_OPTIONS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} opslib_test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)

  if(NOT arg_OPTIONS MATCHES "-O")
    target_compile_options(${name} PRIVATE ${OPSLIB_NO_FORCED_INLINING})
  endif()
  # A precompiled header serves only the flags that it was made with.
  if(opslib_test_kernels IN_LIST arg_LIBRARIES AND NOT arg_OPTIONS AND NOT arg_LIBRARIES MATCHES OpenMP)
    opslib_reuse_headers(${name} opslib_test_headers)
  endif()
endfunction()

add_subdirectory(support)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
