set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
find_program(OPSLIB_OPEN_MPI ompi_info)
if(NOT (MPI_CXX_FOUND AND OPSLIB_OPEN_MPI))
  message(STATUS "Leaving out the MPI tests, which need Open MPI")
  return()
endif()

add_executable(mpi_test main.cpp refusals_test.cpp transpose_test.cpp ../api/allocations.cpp)
target_link_libraries(mpi_test PRIVATE MPI::MPI_CXX)
opslib_reuse_headers(mpi_test opslib_test_headers)
set_target_properties(mpi_test PROPERTIES UNITY_BUILD ON)

# Other tests share the cores, so a waiting rank gives up its own. A hang is a failure.
foreach(ranks RANGE 1 4)
  add_test(NAME mpi_${ranks}_ranks
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch ${ranks} --bind-to none --mca mpi_yield_when_idle 1
            $<TARGET_FILE:mpi_test> --gtest_brief=1)
  set_tests_properties(mpi_${ranks}_ranks PROPERTIES TIMEOUT 180 PROCESSORS ${ranks})
endforeach()

if(OPSLIB_FULL_TESTS)
  opslib_compile_alone(mpi_header_alone HEADERS opslib/mpi.hpp)
  target_link_libraries(mpi_header_alone PRIVATE MPI::MPI_CXX)
  target_compile_options(mpi_header_alone PRIVATE -fno-exceptions -fno-rtti)
endif()
