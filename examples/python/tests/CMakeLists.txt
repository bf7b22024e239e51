# Within opslib's own build the module shares the tests' opslib::dispatch, and is not installed.
set(package ${CMAKE_CURRENT_BINARY_DIR}/opslib)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(_core PRIVATE opslib_warnings)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON EXPORT_COMPILE_COMMANDS OFF)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/opslib ../src/opslib/*.py*)
foreach(file IN LISTS files ITEMS py.typed)
  configure_file(../src/opslib/${file} ${package}/${file} COPYONLY)
endforeach()

add_test(NAME python
  COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
if(OPSLIB_FULL_TESTS)
  add_test(NAME python.wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-wheel ${Python_EXECUTABLE})
endif()
