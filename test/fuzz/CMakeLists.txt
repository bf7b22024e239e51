# Short seeded runs under the sanitizers. test/fuzz/run gives the same targets to libFuzzer.
function(add_seeded_run name runs longest_input)
  add_executable(fuzz_${name} ${name}.cpp seeded_main.cpp)
  target_compile_options(fuzz_${name} PRIVATE -O0)
  target_compile_definitions(fuzz_${name} PRIVATE
    OPSLIB_FUZZ_RUNS=${runs} OPSLIB_FUZZ_BYTES=${longest_input})
  target_link_libraries(fuzz_${name} PRIVATE opslib_sanitized_kernels)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name})
endfunction()

add_seeded_run(slice_text 5000 16)
add_seeded_run(format_tag 20000 9)
add_seeded_run(pattern_text 3000 16)
add_seeded_run(chains 2000 256)

# For a short build: no checks on each use of a pointer or a local, which the engine still has.
set_source_files_properties(chains.cpp pattern_text.cpp PROPERTIES COMPILE_OPTIONS
  "-fno-sanitize=null,alignment,pointer-overflow,vptr;-fno-sanitize-address-use-after-scope")

opslib_add_test(fuzz_findings_test SOURCES findings_test.cpp LIBRARIES opslib_sanitized_kernels)
