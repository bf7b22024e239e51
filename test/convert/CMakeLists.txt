# The passes of each instruction set come from opslib::dispatch, which has them all.
opslib_add_test(convert_test
  SOURCES agreement.cpp calls_test.cpp numbers_test.cpp recipe.cpp tiles_test.cpp
  LIBRARIES opslib::dispatch opslib_test_kernels)
target_compile_definitions(convert_test PRIVATE $<$<BOOL:${OPSLIB_FULL_TESTS}>:OPSLIB_FULL_TESTS>)
