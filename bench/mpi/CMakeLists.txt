set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  return()
endif()

add_executable(opslib_bench_mpi main.cpp)
target_link_libraries(opslib_bench_mpi PRIVATE opslib_bench_support MPI::MPI_CXX)
target_compile_options(opslib_bench_mpi PRIVATE ${timed_flags})
opslib_share_engine(opslib_bench_mpi)

# The program fails unless opslib and MPI_Alltoallw give the same output.
if(TARGET mpi_test)
  add_test(NAME bench_mpi
    COMMAND ${PROJECT_SOURCE_DIR}/test/mpi/launch 3 --bind-to none --mca mpi_yield_when_idle 1
            $<TARGET_FILE:opslib_bench_mpi> --match _64 --rounds 1 --turn-ms 0)
  set_tests_properties(bench_mpi PROPERTIES TIMEOUT 180 PROCESSORS 3)
endif()
