find_package(Eigen3 QUIET NO_MODULE)
find_path(OPSLIB_DLPACK_INCLUDE dlpack/dlpack.h)
# Debian has OpenCV's CMake files only in the package that installs all its modules.
find_path(OPSLIB_OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4)
find_library(OPSLIB_OPENCV_CORE opencv_core)
if(NOT (TARGET Eigen3::Eigen AND OPSLIB_DLPACK_INCLUDE AND OPSLIB_OPENCV_INCLUDE))
  message(STATUS "Leaving out the interop tests, which need DLPack, Eigen and OpenCV")
  return()
endif()

add_library(interop_libraries INTERFACE IMPORTED)
target_include_directories(interop_libraries INTERFACE
  ${OPSLIB_DLPACK_INCLUDE} ${OPSLIB_OPENCV_INCLUDE})
target_link_libraries(interop_libraries INTERFACE Eigen3::Eigen ${OPSLIB_OPENCV_CORE})

opslib_add_test(interop UNITY
  SOURCES dlpack_test.cpp eigen_test.cpp opencv_test.cpp ../api/allocations.cpp
  LIBRARIES opslib_test_kernels interop_libraries)

if(NOT OPSLIB_FULL_TESTS)
  return()
endif()

opslib_compile_alone(interop_headers_alone HEADERS opslib/dlpack.hpp opslib/eigen.hpp opslib/opencv.hpp)
target_link_libraries(interop_headers_alone PRIVATE interop_libraries)
target_compile_options(interop_headers_alone PRIVATE -fno-exceptions -fno-rtti)

opslib_expect_errors(interop_compile_errors mistakes.cpp interop)

foreach(library IN ITEMS std-mdspan kokkos-mdspan cuda-mdspan dlpack-1)
  add_test(NAME interop_${library}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/other-versions ${library} ${CMAKE_CURRENT_BINARY_DIR}/${library})
  set_tests_properties(interop_${library} PROPERTIES
    ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} SKIP_RETURN_CODE 77 RESOURCE_LOCK micromamba)
endforeach()
