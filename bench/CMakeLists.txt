set(OPSLIB_BENCH_FLAGS "-O3 -march=native" CACHE STRING "Compiler flags of the code that is timed")
separate_arguments(timed_flags NATIVE_COMMAND "${OPSLIB_BENCH_FLAGS}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(support)
