# Short runs that check every output. No test depends on a time.
find_package(GTest REQUIRED)
find_package(Python3 REQUIRED)

add_executable(opslib_bench_test support_test.cpp)
target_link_libraries(opslib_bench_test PRIVATE opslib_bench_support GTest::gtest_main)
opslib_reuse_headers(opslib_bench_test opslib_test_headers)
add_test(NAME bench.support COMMAND opslib_bench_test)

add_executable(opslib_bench_peers_test peers_test.cpp)
target_link_libraries(opslib_bench_peers_test PRIVATE opslib_bench_program GTest::gtest_main)
target_compile_definitions(opslib_bench_peers_test PRIVATE
  OPSLIB_TINY_TABLE="${OPSLIB_TABLE_ROOT}/bench/tables/tiny.tsv")
opslib_share_engine(opslib_bench_peers_test)
add_test(NAME bench.peers COMMAND opslib_bench_peers_test)

function(add_smoke_test name program)
  add_test(NAME bench.${name} COMMAND ${program} ${ARGN} --rounds 1 --turn-ms 0)
  set_tests_properties(bench.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "is wrong")
endfunction()
set(own_table ${CMAKE_CURRENT_SOURCE_DIR}/own_table.tsv)
add_smoke_test(field opslib_bench_suites field --match square_256 --tsv results)
add_smoke_test(small opslib_bench_suites ${own_table} tiny --offset 8)
add_smoke_test(moves opslib_bench_suites moves --match crop_ --tuning generic)
add_smoke_test(pictures opslib_bench_suites pictures --match _vga)
add_smoke_test(repeats opslib_bench_suites repeats --match _128_kib)
add_smoke_test(reorders opslib_bench_suites reorders --match _c3_)
add_smoke_test(generated opslib_bench_suites random threads scaling --mib 1 --count 40)
add_smoke_test(regret opslib_bench_suites random --mib 1 --count 3)
set_tests_properties(bench.regret PROPERTIES PASS_REGULAR_EXPRESSION "regret: under 1.3 in [0-3] of 3")
add_smoke_test(cliffs opslib_bench_suites cliffs --match near1024)
add_smoke_test(in_place opslib_bench_suites in_place --match primes_f64)
add_smoke_test(dispatch opslib_bench_dispatch ${own_table})
add_smoke_test(frame opslib_bench_chains frame --match 224)
add_smoke_test(quantize opslib_bench_chains quantize --match 2x24x)
add_smoke_test(chains opslib_bench_chains conversions rows operators weights --match _cached --cached-kib 64)
add_smoke_test(random_chains opslib_bench_chains chains --count 6 --large-kib 512)
add_smoke_test(parts opslib_bench_chains parts --parts 300)
add_smoke_test(any opslib_bench_chains any)
add_smoke_test(kernels opslib_bench_kernels ${own_table} --threads 2)
add_smoke_test(dispatch_kernels opslib_bench_dispatch --backend dispatch ${own_table})
if(TARGET opslib::opencl)
  add_smoke_test(opencl_kernels opslib_bench_opencl --backend opencl ${own_table} --match blocked)
  set_tests_properties(bench.opencl_kernels PROPERTIES
    SKIP_REGULAR_EXPRESSION "there is no OpenCL device")
endif()

add_test(NAME bench.command_line COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/command_line_test.py $<TARGET_FILE:opslib_bench_kernels>)

add_test(NAME bench.chart COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/bench/chart.py
  results/field.tsv results/field.svg)
set_tests_properties(bench.field PROPERTIES FIXTURES_SETUP bench_results)
set_tests_properties(bench.chart PROPERTIES FIXTURES_REQUIRED bench_results)
