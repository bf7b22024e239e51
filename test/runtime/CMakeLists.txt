opslib_add_test(runtime_test UNITY
  SOURCES element_types_test.cpp print_test.cpp quantization_test.cpp
  LIBRARIES opslib_test_kernels)
