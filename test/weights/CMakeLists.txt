# The OpenCL tests compile random_call.cpp too. The sanitized kernels are the widest that run here.
opslib_add_test(weights UNITY
  SOURCES ../api/allocations.cpp blocks_test.cpp nibbles_test.cpp random_call.cpp random_test.cpp
  LIBRARIES opslib::dispatch opslib_sanitized_kernels)
if(OPSLIB_FULL_TESTS)
  opslib_add_test(weights_baseline UNITY SOURCES nibbles_test.cpp random_call.cpp random_test.cpp
    LIBRARIES opslib::dispatch opslib_test_kernels)
  target_compile_definitions(weights_baseline PRIVATE OPSLIB_FULL_TESTS)
endif()
