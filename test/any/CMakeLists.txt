opslib_add_test(any_test
  SOURCES chains_test.cpp patterns_test.cpp refusals_test.cpp views_test.cpp ../api/allocations.cpp
  LIBRARIES opslib_test_kernels)
set_target_properties(any_test PROPERTIES UNITY_BUILD ON)
