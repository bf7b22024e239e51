# One unit without optimisation, for a short build. For speed, see bench/.
add_executable(example_conversions amplitudes.cpp kv_cache.cpp letterbox.cpp main.cpp)
target_link_libraries(example_conversions PRIVATE opslib::opslib opslib_warnings)
target_compile_options(example_conversions PRIVATE -O0)
set_target_properties(example_conversions PROPERTIES UNITY_BUILD ON)
opslib_share_engine(example_conversions)
add_test(NAME example.conversions COMMAND example_conversions)
