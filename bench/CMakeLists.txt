set(OPSLIB_BENCH_FLAGS "-O3 -march=native" CACHE STRING "Compiler flags of the code that is timed")
separate_arguments(timed_flags NATIVE_COMMAND "${OPSLIB_BENCH_FLAGS}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(support)

find_package(OpenMP REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)
find_package(dnnl QUIET)

# What is timed lies in libraries of its own, so that an edit of the kernels rebuilds no peer.
function(add_timed_library name)
  add_library(${name} STATIC ${ARGN})
  target_compile_options(${name} PRIVATE ${timed_flags})
  target_link_libraries(${name} PUBLIC opslib_bench_support OpenMP::OpenMP_CXX)
endfunction()

add_timed_library(opslib_bench_native
  cpu/arena.cpp cpu/direct_call.cpp cpu/kernels_narrow.cpp cpu/kernels_wide.cpp)

add_executable(opslib_bench
  cpu/main.cpp cpu/peer_suites.cpp cpu/random_problems.cpp cpu/random_suite.cpp cpu/size_suites.cpp)
target_link_libraries(opslib_bench PRIVATE opslib_bench_native)
target_compile_options(opslib_bench PRIVATE -O0)  # none of it is timed
set_target_properties(opslib_bench PROPERTIES UNITY_BUILD ON)

set(portable_flags ${timed_flags})
list(FILTER portable_flags EXCLUDE REGEX "^-m")
add_executable(opslib_bench_dispatch cpu/dispatch_main.cpp)
target_link_libraries(opslib_bench_dispatch PRIVATE opslib_bench_native opslib::dispatch)
target_compile_options(opslib_bench_dispatch PRIVATE ${portable_flags})

if(TARGET Eigen3::Eigen)
  add_timed_library(opslib_bench_eigen peers/eigen.cpp)
  target_link_libraries(opslib_bench_eigen PRIVATE Eigen3::Eigen)
  target_compile_definitions(opslib_bench_eigen INTERFACE OPSLIB_BENCH_EIGEN)
  target_link_libraries(opslib_bench PRIVATE opslib_bench_eigen)
endif()
if(TARGET DNNL::dnnl)
  add_timed_library(opslib_bench_onednn peers/onednn.cpp)
  target_link_libraries(opslib_bench_onednn PRIVATE DNNL::dnnl)
  target_compile_definitions(opslib_bench_onednn INTERFACE OPSLIB_BENCH_ONEDNN)
  target_link_libraries(opslib_bench PRIVATE opslib_bench_onednn)
endif()

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
if(TARGET opslib::opencl)
  add_subdirectory(opencl)
endif()
