set(OPSLIB_BENCH_FLAGS "-O3 -march=native" CACHE STRING "Compiler flags of the code that is timed")
separate_arguments(timed_flags NATIVE_COMMAND "${OPSLIB_BENCH_FLAGS}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Python loads the suites as a module. With hidden symbols, its code is that of an executable.
# The tests' engine cannot be linked into one.
if(NOT OPSLIB_UNTIMED)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

add_subdirectory(support)

find_package(OpenMP REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)
find_package(dnnl QUIET)

# Debian has OpenCV's CMake files only in the package that installs all its modules.
find_path(OPSLIB_OPENCV_DNN_INCLUDE opencv2/dnn.hpp PATH_SUFFIXES opencv4)
find_library(OPSLIB_OPENCV_DNN opencv_dnn)
find_library(OPSLIB_OPENCV_IMGPROC opencv_imgproc)
find_library(OPSLIB_OPENCV_CORE opencv_core)
if(OPSLIB_OPENCV_DNN_INCLUDE AND OPSLIB_OPENCV_DNN AND OPSLIB_OPENCV_IMGPROC)
  add_library(opencv_modules INTERFACE IMPORTED)
  target_include_directories(opencv_modules INTERFACE ${OPSLIB_OPENCV_DNN_INCLUDE})
  target_link_libraries(opencv_modules INTERFACE
    ${OPSLIB_OPENCV_DNN} ${OPSLIB_OPENCV_IMGPROC} ${OPSLIB_OPENCV_CORE})
endif()

find_library(OPSLIB_LIBYUV yuv)
if(OPSLIB_LIBYUV)
  add_library(libyuv INTERFACE IMPORTED)
  target_link_libraries(libyuv INTERFACE ${OPSLIB_LIBYUV})
endif()

# What is timed lies in libraries of its own, so that an edit of the kernels rebuilds no peer.
function(add_timed_library name)
  add_library(${name} STATIC ${ARGN})
  target_compile_options(${name} PRIVATE ${timed_flags})
  target_link_libraries(${name} PUBLIC opslib_bench_support OpenMP::OpenMP_CXX)
endfunction()

# Builds peers/<name>.cpp and any further files, if the library was found. Programs link
# opslib_bench_<name> either way.
function(add_peer name library)
  if(NOT TARGET ${library})
    add_library(opslib_bench_${name} INTERFACE)
    return()
  endif()
  string(TOUPPER ${name} macro)
  add_timed_library(opslib_bench_${name} peers/${name}.cpp ${ARGN})
  target_link_libraries(opslib_bench_${name} PRIVATE ${library})
  target_compile_definitions(opslib_bench_${name} INTERFACE OPSLIB_BENCH_${macro})
endfunction()

add_peer(eigen Eigen3::Eigen)
if(TARGET Eigen3::Eigen AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 warns of its own headers for AVX-512.
  target_compile_options(opslib_bench_eigen PRIVATE -Wno-maybe-uninitialized)
endif()
add_peer(libyuv libyuv)
add_peer(onednn DNNL::dnnl)
add_peer(opencv opencv_modules peers/opencv_moves.cpp)

add_timed_library(opslib_bench_plain_loop peers/plain_loop.cpp)
add_timed_library(opslib_bench_arena cpu/arena.cpp)
add_timed_library(opslib_bench_native cpu/kernels_narrow.cpp cpu/kernels_wide.cpp)
add_timed_library(opslib_bench_direct cpu/direct_call.cpp)
target_link_libraries(opslib_bench_native PUBLIC opslib_bench_arena)
target_link_libraries(opslib_bench_direct PUBLIC opslib_bench_native)

add_executable(opslib_bench_kernels cpu/kernels_main.cpp)
target_link_libraries(opslib_bench_kernels PRIVATE opslib_bench_native)
target_compile_options(opslib_bench_kernels PRIVATE -O0)  # none of it is timed

add_library(opslib_bench_program OBJECT
  cpu/in_place_suite.cpp cpu/peer_sets.cpp cpu/peer_suites.cpp cpu/picture_suite.cpp
  cpu/program.cpp cpu/python_suites.cpp cpu/random_problems.cpp cpu/random_suite.cpp
  cpu/size_suites.cpp peers/python.cpp)
target_link_libraries(opslib_bench_program PUBLIC
  opslib_bench_direct opslib_bench_eigen opslib_bench_libyuv opslib_bench_onednn
  opslib_bench_opencv opslib_bench_plain_loop)
target_compile_options(opslib_bench_program PRIVATE -O0)
set_target_properties(opslib_bench_program PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(opslib_bench_suites cpu/main.cpp)
target_link_libraries(opslib_bench_suites PRIVATE opslib_bench_program)

if(NOT OPSLIB_UNTIMED)
  add_library(opslib_bench_module MODULE)
  target_link_libraries(opslib_bench_module PRIVATE opslib_bench_program)
endif()

# One unit, so that the kernels compile once.
add_executable(opslib_bench_chains
  chains/awkward_chains.cpp chains/cast_cases.cpp chains/chain_case.cpp chains/conversion_cases.cpp
  chains/main.cpp chains/parts.cpp chains/pick_cases.cpp chains/random_chains.cpp
  chains/row_cases.cpp chains/run_time.cpp chains/split_suite.cpp chains/usual_chains.cpp
  chains/weight_cases.cpp chains/window_cases.cpp)
target_link_libraries(opslib_bench_chains PRIVATE
  opslib_bench_arena opslib_bench_onednn opslib_bench_opencv)
target_compile_options(opslib_bench_chains PRIVATE ${timed_flags})
set_target_properties(opslib_bench_chains PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set(portable_flags ${timed_flags})
list(FILTER portable_flags EXCLUDE REGEX "^-m")
add_executable(opslib_bench_dispatch cpu/dispatch_main.cpp)
target_link_libraries(opslib_bench_dispatch PRIVATE opslib_bench_native opslib::dispatch)
target_compile_options(opslib_bench_dispatch PRIVATE ${portable_flags})

opslib_share_engine(
  opslib_bench_arena opslib_bench_chains opslib_bench_direct opslib_bench_dispatch
  opslib_bench_kernels opslib_bench_native opslib_bench_program opslib_bench_suites
  opslib_bench_support)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
add_subdirectory(mpi)
if(TARGET opslib::opencl)
  add_subdirectory(opencl)
endif()
