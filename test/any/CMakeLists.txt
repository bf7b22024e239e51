opslib_add_test(any_test UNITY
  SOURCES chains_test.cpp patterns_test.cpp refusals_test.cpp views_test.cpp ../api/allocations.cpp
  LIBRARIES opslib_test_kernels)
