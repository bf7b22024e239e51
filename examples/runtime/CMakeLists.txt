# The kernels, compiled once for every example that includes kernels.hpp.
add_library(example_kernels STATIC kernels.cpp)
target_link_libraries(example_kernels PUBLIC opslib::opslib opslib_warnings)

function(add_runtime_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE opslib_warnings ${ARGN})
  add_test(NAME example.${name} COMMAND example_${name})
endfunction()

add_runtime_example(blocked_layouts example_kernels)
add_runtime_example(custom_op opslib::opslib)
add_runtime_example(expanding_op example_kernels)
add_runtime_example(kernel_selection example_kernels)
add_runtime_example(model_slices opslib::dispatch)
opslib_share_engine(example_custom_op)
