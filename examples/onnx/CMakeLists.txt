find_package(Protobuf QUIET)
find_package(ONNX QUIET)
if(NOT Protobuf_FOUND OR NOT ONNX_FOUND)
  message(STATUS "Leaving out the ONNX example, which needs libonnx-dev and libprotobuf-dev")
  return()
endif()

add_executable(example_onnx check.cpp main.cpp model.cpp nodes.cpp runs.cpp shapes.cpp)
target_link_libraries(example_onnx PRIVATE opslib::dispatch opslib_warnings onnx)
set_target_properties(example_onnx PROPERTIES UNITY_BUILD ON)  # the headers take most of the time

if(BUILD_TESTING)
  add_executable(example_onnx_test test.cpp)
  target_link_libraries(example_onnx_test PRIVATE opslib_warnings onnx)
  add_test(NAME example.onnx COMMAND example_onnx_test $<TARGET_FILE:example_onnx>)
endif()
