# A user's project whose own flags are as unhelpful as can be.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

add_compile_options(-O0 -fno-inline -march=skylake-avx512 -mavx2 -mbmi2)

if(WAY STREQUAL find_package)
  find_package(opslib REQUIRED COMPONENTS dispatch)
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(opslib SOURCE_DIR ${OPSLIB_SOURCE})
  FetchContent_MakeAvailable(opslib)
else()
  add_subdirectory(${OPSLIB_SOURCE} opslib)
endif()

add_executable(consumer EXCLUDE_FROM_ALL main.cpp)
target_compile_options(consumer PRIVATE -march=x86-64 -mno-sse3 -mno-bmi2)
target_link_libraries(consumer PRIVATE opslib::dispatch)

# Fails to generate if opslib::dispatch cannot be named in the user's own package.
add_library(exported INTERFACE)
target_link_libraries(exported INTERFACE opslib::dispatch)
install(TARGETS exported EXPORT exported)
install(EXPORT exported DESTINATION lib/cmake/exported)
