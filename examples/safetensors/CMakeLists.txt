find_package(nlohmann_json QUIET)
if(NOT UNIX OR NOT nlohmann_json_FOUND)
  message(STATUS "Leaving out the safetensors example, which needs mmap and nlohmann-json3-dev")
  return()
endif()

add_executable(example_safetensors header.cpp load.cpp main.cpp)
target_link_libraries(example_safetensors PRIVATE
  opslib::opslib opslib_warnings nlohmann_json::nlohmann_json)
set_target_properties(example_safetensors PROPERTIES UNITY_BUILD ON)
opslib_share_engine(example_safetensors)

if(BUILD_TESTING)
  find_package(Python3 REQUIRED)
  add_test(NAME example.safetensors COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/test.py $<TARGET_FILE:example_safetensors>)
endif()
