opslib_add_test(api UNITY
  SOURCES allocations.cpp conformance_test.cpp custom_ops_test.cpp in_place_test.cpp
          lowering_test.cpp narrow_rows_test.cpp ops_test.cpp planner_test.cpp promises_test.cpp
          several_tensors_test.cpp values_test.cpp
  LIBRARIES opslib_sanitized_kernels)

# Without sanitizers, which enlarge frames and allocations.
opslib_add_test(sizes UNITY
  SOURCES allocations.cpp growth_test.cpp huge_tensors_test.cpp scratch_test.cpp
  LIBRARIES opslib_test_kernels)
if(NOT OPSLIB_FULL_TESTS)
  set_property(TEST sizes APPEND PROPERTY ENVIRONMENT
    GTEST_FILTER=-OverFourBillionElements.*:LargeInPlace.*)
endif()
