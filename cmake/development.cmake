# Settings for the project's own tests, examples and benchmarks. None reaches a user's build.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set_target_properties(opslib_dispatch PROPERTIES EXPORT_COMPILE_COMMANDS ON CXX_EXTENSIONS OFF)

option(OPSLIB_WERROR "Treat warnings in the project's own programs as errors" OFF)

add_library(opslib_warnings INTERFACE)
target_compile_options(opslib_warnings INTERFACE
  -Wall -Wextra -Wconversion -Wshadow -Wpedantic $<$<BOOL:${OPSLIB_WERROR}>:-Werror>)
