cmake_minimum_required(VERSION 3.21)

set(version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/opslib/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define OPSLIB_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

project(opslib VERSION ${version} DESCRIPTION "Tensor operators for C++20" LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(OPSLIB_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include)

add_library(opslib INTERFACE)
add_library(opslib::opslib ALIAS opslib)
target_compile_features(opslib INTERFACE cxx_std_20)
target_include_directories(opslib INTERFACE
  $<BUILD_INTERFACE:${OPSLIB_INCLUDE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(opslib INTERFACE opslib::xsimd)

if(NOT TARGET xsimd)
  find_package(xsimd QUIET)
endif()
if(NOT TARGET xsimd)
  message(FATAL_ERROR "opslib needs xsimd 8.1 or later. Get it with one of:
  sudo apt install libxsimd-dev
  conda install -c conda-forge xsimd
  brew install xsimd
If it is installed in another place, set CMAKE_PREFIX_PATH to that folder.")
endif()
include(cmake/targets.cmake)

option(OPSLIB_INSTALL "Give opslib install rules" ${PROJECT_IS_TOP_LEVEL})
if(OPSLIB_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(OPSLIB_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(OPSLIB_BUILD_BENCHMARKS "Build the benchmarks" ${BUILD_TESTING})
include(cmake/archive.cmake)
include(cmake/development.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
if(OPSLIB_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(OPSLIB_BUILD_EXAMPLES)
  set(OPSLIB_EXAMPLE_FLAGS "" CACHE STRING "A list of further compiler flags for the examples")
  add_compile_options(${OPSLIB_EXAMPLE_FLAGS})
  add_subdirectory(examples)
endif()
