opslib_add_test(operators SOURCES chains_test.cpp gather_test.cpp operators_test.cpp
  LIBRARIES opslib_random_chains opslib_test_kernels)

find_package(Protobuf QUIET)
find_package(ONNX QUIET)
find_path(OPSLIB_ONNX_NODE_TESTS test_slice/model.onnx PATH_SUFFIXES share/libonnx-testdata/data/node)
if(Protobuf_FOUND AND ONNX_FOUND AND OPSLIB_ONNX_NODE_TESTS)
  opslib_add_test(onnx_nodes SOURCES onnx_nodes_test.cpp LIBRARIES opslib_test_kernels onnx_proto)
  target_compile_definitions(onnx_nodes PRIVATE OPSLIB_ONNX_NODE_TESTS="${OPSLIB_ONNX_NODE_TESTS}")
  if(OPSLIB_FULL_TESTS AND TARGET opslib::opencl)
    opslib_add_test(onnx_nodes_opencl SOURCES onnx_nodes_test.cpp LIBRARIES opslib::opencl onnx_proto)
    target_compile_definitions(onnx_nodes_opencl PRIVATE
      OPSLIB_TEST_OPENCL OPSLIB_ONNX_NODE_TESTS="${OPSLIB_ONNX_NODE_TESTS}")
  endif()
else()
  message(STATUS "Leaving out ONNX's node tests, which need libonnx-dev and libonnx-testdata")
endif()
