set(sources chains_test.cpp gather_test.cpp operators_test.cpp unsigned_test.cpp windows_test.cpp)
opslib_add_test(operators UNITY SOURCES ${sources} LIBRARIES opslib_random_chains opslib_test_kernels)
opslib_add_test(ways SOURCES ways_test.cpp LIBRARIES opslib_sanitized_kernels)
if(OPSLIB_FULL_TESTS)
  opslib_add_test(operators_sanitized UNITY SOURCES ${sources} ../support/random_chains.cpp
    LIBRARIES opslib_sanitized_kernels)
  set_source_files_properties(../support/random_chains.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

find_package(Protobuf QUIET)
find_package(ONNX QUIET)
find_path(OPSLIB_ONNX_NODE_TESTS test_slice/model.onnx PATH_SUFFIXES share/libonnx-testdata/data/node)
if(Protobuf_FOUND AND ONNX_FOUND AND OPSLIB_ONNX_NODE_TESTS)
  target_sources(operators PRIVATE onnx_nodes_test.cpp)
  target_link_libraries(operators PRIVATE onnx_proto)
  target_compile_definitions(operators PRIVATE OPSLIB_ONNX_NODE_TESTS="${OPSLIB_ONNX_NODE_TESTS}")
  if(OPSLIB_FULL_TESTS AND TARGET opslib::opencl)
    opslib_add_test(onnx_nodes_opencl SOURCES onnx_nodes_test.cpp LIBRARIES opslib::opencl onnx_proto)
    target_compile_definitions(onnx_nodes_opencl PRIVATE
      OPSLIB_TEST_OPENCL OPSLIB_ONNX_NODE_TESTS="${OPSLIB_ONNX_NODE_TESTS}")
  endif()
else()
  message(STATUS "Leaving out ONNX's node tests, which need libonnx-dev and libonnx-testdata")
endif()

# test/run --full puts this release there. Without it these tests fail.
if(OPSLIB_FULL_TESTS)
  find_package(ONNX REQUIRED)
  set(newer_nodes
    OPSLIB_ONNX_NODE_TESTS="${PROJECT_SOURCE_DIR}/build/onnx-1.22.0/onnx/backend/test/data/node")
  opslib_add_test(onnx_conversions SOURCES onnx_conversions_test.cpp
    LIBRARIES opslib_test_kernels onnx_proto)
  target_compile_definitions(onnx_conversions PRIVATE ${newer_nodes})
  if(TARGET opslib::opencl)
    opslib_add_test(onnx_conversions_opencl SOURCES onnx_conversions_test.cpp
      LIBRARIES opslib::opencl opslib_test_kernels onnx_proto)
    target_compile_definitions(onnx_conversions_opencl PRIVATE OPSLIB_TEST_OPENCL ${newer_nodes})
  endif()
endif()
