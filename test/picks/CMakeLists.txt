# The fuzz target of the same name uses it too.
add_library(opslib_pick_trials STATIC trial.cpp)
target_compile_options(opslib_pick_trials PRIVATE -O0 ${OPSLIB_NO_FORCED_INLINING})
target_link_libraries(opslib_pick_trials PUBLIC opslib_sanitized_kernels)

opslib_add_test(picks UNITY
  SOURCES ../api/allocations.cpp calls_test.cpp paths_test.cpp shapes_test.cpp
  LIBRARIES opslib_pick_trials)
