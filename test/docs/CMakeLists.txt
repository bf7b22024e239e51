# The manual shows every opt-in header, so it needs all of their libraries.
option(OPSLIB_TEST_DOCS "Compile the manual's code, which needs every optional library" OFF)
if(NOT OPSLIB_TEST_DOCS)
  return()
endif()

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check)
add_test(NAME docs COMMAND ${check})
add_test(NAME docs_mistakes COMMAND ${check} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.md)
set_tests_properties(docs docs_mistakes PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
set_tests_properties(docs_mistakes PROPERTIES
  PASS_REGULAR_EXPRESSION "mistakes.md:5:[0-9]+: error")
