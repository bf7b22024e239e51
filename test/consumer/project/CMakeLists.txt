cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL find_package)
  find_package(opslib 99 QUIET)
  if(opslib_FOUND)
    message(FATAL_ERROR "The package accepted a version that it is not.")
  endif()
  find_package(opslib 1.0 REQUIRED COMPONENTS dispatch)
  find_package(opslib REQUIRED)
  add_compile_definitions(PACKAGE_VERSION="${opslib_VERSION}")
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(opslib GIT_REPOSITORY file://${OPSLIB} GIT_TAG main)
  FetchContent_MakeAvailable(opslib)
else()
  add_subdirectory(${OPSLIB} opslib)
endif()

add_executable(core core.cpp)
target_link_libraries(core PRIVATE opslib::opslib)

foreach(part IN LISTS OPT_INS)
  add_executable(${part} EXCLUDE_FROM_ALL ${part}.cpp)
  target_link_libraries(${part} PRIVATE opslib::${part})
endforeach()

if(CMAKE_DISABLE_FIND_PACKAGE_Boost AND TARGET opslib::opencl)
  message(FATAL_ERROR "There is an opslib::opencl without Boost.")
endif()

if(TARGET dispatch)
  # The program itself is for the oldest processor, whatever the project's flags are.
  target_compile_options(dispatch PRIVATE ${OLDEST_FLAGS})

  # Fails to generate if opslib::dispatch cannot be named in the user's own package.
  add_library(exported INTERFACE)
  target_link_libraries(exported INTERFACE opslib::dispatch)
  install(TARGETS exported EXPORT exported)
  install(EXPORT exported DESTINATION lib/cmake/exported)
endif()
