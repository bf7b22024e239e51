# Short seeded runs under the sanitizers. test/fuzz/run gives the same targets to libFuzzer.
opslib_add_test(fuzz UNITY
  SOURCES chains.cpp findings_test.cpp format_tag.cpp pattern_text.cpp picks.cpp
          sanitizer_hooks.cpp seeded_test.cpp slice_text.cpp
  LIBRARIES opslib_pick_trials)
target_compile_definitions(fuzz PRIVATE
  OPSLIB_SEEDED_PICKS=$<IF:$<BOOL:${OPSLIB_FULL_TESTS}>,30000,2000>)

# For lint only.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL libfuzzer_entry.cpp)
target_compile_definitions(fuzz_entry PRIVATE OPSLIB_FUZZ_TARGET=chains)
target_link_libraries(fuzz_entry PRIVATE opslib_test_support)
