# Checks on what compiles, and on what it compiles to.

# opslib_compile_alone(<name> HEADERS <header>... [PRECOMPILE <header>...])
# An object library with a file for each header, which includes it twice and nothing else.
# Precompiling is much faster but hides a missing include, so it is for what all of them have.
function(opslib_compile_alone name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;PRECOMPILE")
  add_library(${name} OBJECT)
  foreach(header IN LISTS arg_HEADERS)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
    target_sources(${name} PRIVATE ${source})
  endforeach()
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE opslib::opslib opslib_warnings)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_precompile_headers(${name} PRIVATE ${arg_PRECOMPILE})
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${OPSLIB_INCLUDE_DIR} ${OPSLIB_INCLUDE_DIR}/*.hpp)
set(opencl_headers ${headers})
list(FILTER opencl_headers INCLUDE REGEX "^opslib/opencl")
list(REMOVE_ITEM headers ${opencl_headers} opslib/openmp.hpp opslib/tbb.hpp)
# These are compiled beside their tests, which find their libraries.
list(FILTER headers EXCLUDE REGEX "^opslib/(dlpack|eigen|mpi|opencv)")

if(NOT OPSLIB_FULL_TESTS)
  list(FILTER headers INCLUDE REGEX "^opslib/[^/]*$")  # the public ones
  foreach(header IN LISTS headers)
    file(STRINGS ${OPSLIB_INCLUDE_DIR}/${header} runs REGEX "^#include <opslib/run.hpp>")
    if(runs)
      list(APPEND op_headers ${header})
    endif()
  endforeach()
  list(REMOVE_ITEM headers ${op_headers})
  opslib_compile_alone(op_headers_alone HEADERS ${op_headers} PRECOMPILE <opslib/run.hpp>)
  target_compile_options(op_headers_alone PRIVATE -fno-exceptions -fno-rtti)
endif()
opslib_compile_alone(headers_alone HEADERS ${headers} PRECOMPILE <span> <stdexcept> <string> <tuple>)
target_compile_options(headers_alone PRIVATE -fno-exceptions -fno-rtti)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  opslib_compile_alone(openmp_header_alone HEADERS opslib/openmp.hpp)
  target_link_libraries(openmp_header_alone PRIVATE OpenMP::OpenMP_CXX)
endif()
find_package(TBB QUIET)
if(TBB_FOUND)
  opslib_compile_alone(tbb_header_alone HEADERS opslib/tbb.hpp)
  target_link_libraries(tbb_header_alone PRIVATE TBB::tbb)
endif()
if(TARGET opslib::opencl)
  opslib_compile_alone(opencl_headers_alone HEADERS ${opencl_headers})
  target_link_libraries(opencl_headers_alone PRIVATE opslib::opencl)
  # Each takes seconds, and opencl_mistakes.cpp starts with the public one.
  set_target_properties(opencl_headers_alone PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${OPSLIB_FULL_TESTS}>>)
  opslib_compile_alone(opencl_2_header_alone HEADERS opslib/opencl.hpp)
  target_link_libraries(opencl_2_header_alone PRIVATE opslib::opencl)
  target_compile_definitions(opencl_2_header_alone PRIVATE BOOST_COMPUTE_MAX_CL_VERSION=200)
endif()

add_library(lookup OBJECT lookup.cpp)
opslib_reuse_headers(lookup opslib_test_headers)
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect-layers ${OPSLIB_INCLUDE_DIR})

add_executable(no_exceptions no_exceptions.cpp)
target_compile_options(no_exceptions PRIVATE -O0 -fno-exceptions -fno-rtti ${OPSLIB_NO_FORCED_INLINING})
target_link_libraries(no_exceptions PRIVATE opslib::opslib opslib_warnings)
add_test(NAME no_exceptions COMMAND no_exceptions)

# opslib_expect_errors(<name> <source> <target>)
# A test that the source gives the errors that it lists, with the target's include directories.
function(opslib_expect_errors name source target)
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect-errors ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            ${CMAKE_CXX_COMPILER} -std=c++20
            $<$<STREQUAL:${CMAKE_CXX_COMPILER_ID},Clang>:-ferror-limit=0>
            "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>"
    COMMAND_EXPAND_LISTS)
endfunction()

opslib_expect_errors(compile_errors mistakes.cpp no_exceptions)
if(TARGET opslib::opencl)
  opslib_expect_errors(opencl_compile_errors opencl_mistakes.cpp opencl_headers_alone)
endif()

add_test(NAME exhaustive
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect-exhaustive ${OPSLIB_INCLUDE_DIR}
          ${CMAKE_CXX_COMPILER} -std=c++20
          $<$<STREQUAL:${CMAKE_CXX_COMPILER_ID},Clang>:-ferror-limit=0>
          "-I$<JOIN:$<TARGET_PROPERTY:no_exceptions,INCLUDE_DIRECTORIES>,;-I>"
  COMMAND_EXPAND_LISTS)

# Some crashes of GCC come only if it collects its garbage at the wrong moment, so here it does often.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_test(NAME compiler_survives
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -march=icelake-server -fsyntax-only
            --param=ggc-min-heapsize=20000 --param=ggc-min-expand=15
            "-I$<JOIN:$<TARGET_PROPERTY:no_exceptions,INCLUDE_DIRECTORIES>,;-I>"
            -include opslib/any.hpp -x c++ /dev/null
    COMMAND_EXPAND_LISTS)
endif()

# expect_no_kernels(<name> <source> <what it must leave to a library> [<flag>...])
function(expect_no_kernels name source entry)
  add_library(${name} OBJECT ${source})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE opslib::opslib opslib_warnings)
  add_dependencies(${name} opslib_test_kernels)
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect-no-kernels ${CMAKE_NM} $<TARGET_OBJECTS:${name}>
            $<TARGET_FILE:opslib_test_kernels> ${entry})
endfunction()

# Unoptimised, a file keeps a symbol for every function that it compiles.
expect_no_kernels(extern_template extern_template.cpp ::plan< -O2)
expect_no_kernels(extern_engine compiled_once.cpp host_engine -O0 -DEVERY_CALL)
expect_no_kernels(dispatched_engine compiled_once.cpp dispatched_engine -O0 -DEVERY_CALL -DDISPATCH)

# No header warns at any level of optimisation. The tour adds the kernels.
set(levels O3)
set(sources optimised.cpp)
if(OPSLIB_FULL_TESTS)
  list(APPEND levels O1 O2 Os)
  list(APPEND sources ../api/values_test.cpp ../portability/tour.cpp)
endif()
foreach(level IN LISTS levels)
  add_library(no_warnings_${level} OBJECT ${sources})
  target_compile_options(no_warnings_${level} PRIVATE -${level})
  target_link_libraries(no_warnings_${level} PRIVATE opslib_test_support GTest::gtest)
endforeach()

add_library(fixed_transpose OBJECT fixed_transpose.cpp)
target_compile_options(fixed_transpose PRIVATE -O2)
target_link_libraries(fixed_transpose PRIVATE opslib::opslib opslib_warnings)
add_test(NAME fixed_transpose
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect-few-shuffles $<TARGET_OBJECTS:fixed_transpose>)
