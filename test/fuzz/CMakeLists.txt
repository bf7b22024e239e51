# Short seeded runs under the sanitizers. test/fuzz/run gives the same targets to libFuzzer.
opslib_add_test(fuzz UNITY
  SOURCES chains.cpp findings_test.cpp format_tag.cpp pattern_text.cpp seeded_test.cpp slice_text.cpp
  LIBRARIES opslib_sanitized_kernels)

# For lint only.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL libfuzzer_entry.cpp)
target_compile_definitions(fuzz_entry PRIVATE OPSLIB_FUZZ_TARGET=chains)
target_link_libraries(fuzz_entry PRIVATE opslib_test_support)
