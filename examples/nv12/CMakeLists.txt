# Without optimisation, for a short build. For speed, see bench/.
add_executable(example_nv12 main.cpp)
target_link_libraries(example_nv12 PRIVATE opslib::opslib opslib_warnings)
target_compile_options(example_nv12 PRIVATE -O0)
opslib_share_engine(example_nv12)
add_test(NAME example.nv12 COMMAND example_nv12)
