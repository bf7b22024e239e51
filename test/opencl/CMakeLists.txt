opslib_add_test(opencl_planning SOURCES planning_test.cpp LIBRARIES opslib_test_kernels)
target_compile_definitions(opencl_planning PRIVATE
  OPSLIB_TTC57="${PROJECT_SOURCE_DIR}/bench/tables/ttc57.tsv")

if(NOT TARGET opslib::opencl)
  if(DEFINED ENV{CI})
    message(FATAL_ERROR "The OpenCL tests need ocl-icd-opencl-dev and libboost-dev.")
  endif()
  add_test(NAME opencl_test COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no OpenCL or no Boost")
  set_tests_properties(opencl_test PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

opslib_add_test(opencl_test UNITY
  SOURCES any_test.cpp calls_test.cpp chains_test.cpp device.cpp events_test.cpp flush_test.cpp
          formulas_test.cpp kernels_test.cpp mock_test.cpp operators_test.cpp picks_test.cpp
          stages_test.cpp weights_test.cpp ../kernels/families.cpp ../weights/random_call.cpp
  LIBRARIES opslib::opencl opslib_random_chains opslib_test_kernels)
set_source_files_properties(../kernels/families.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(opencl_test PRIVATE
  LINKER:--wrap=clBuildProgram,--wrap=clCreateBuffer,--wrap=clEnqueueNDRangeKernel,--wrap=_Znwm
  LINKER:--wrap=clFinish,--wrap=clFlush,--wrap=clReleaseCommandQueue,--wrap=clWaitForEvents
  LINKER:--wrap=clGetDeviceInfo,--wrap=clGetKernelWorkGroupInfo)
# PoCL would compile each kernel again for every size of work-group.
set_tests_properties(opencl_test PROPERTIES SKIP_RETURN_CODE 77
  ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)

if(OPSLIB_FULL_TESTS)
  add_test(NAME opencl_huge
    COMMAND opencl_test --gtest_also_run_disabled_tests --gtest_filter=DISABLED_Huge.*)
  set_tests_properties(opencl_huge PROPERTIES SKIP_RETURN_CODE 77)
  target_compile_definitions(opencl_test PRIVATE OPSLIB_FULL_TESTS)

  # The drivers of install-drivers. With --device, a missing one is a failure.
  set(drivers ${PROJECT_SOURCE_DIR}/build/drivers)
  add_test(NAME opencl_rusticl COMMAND opencl_test --device rusticl --gtest_brief=1)
  set_property(TEST opencl_rusticl PROPERTY ENVIRONMENT
    OCL_ICD_VENDORS=${drivers}/rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
  add_test(NAME opencl_intel COMMAND opencl_test --device "Intel(R) OpenCL" --gtest_brief=1)
  set_property(TEST opencl_intel PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${drivers}/intel)
else()
  # Their dozens of programs would take several times as long to optimise as to run.
  set_property(TEST opencl_test APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Chains.*:*Picks.*)
  add_test(NAME opencl_chains COMMAND opencl_test --gtest_filter=Chains.*:*Picks.*)
  set_tests_properties(opencl_chains PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable")
endif()

set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind $<TARGET_FILE:opencl_test>)
add_test(NAME opencl_oclgrind
  COMMAND ${under_oclgrind} Kernels.*:Chains.*:Operators.*:Picks.*:Stages.Write*)
if(OPSLIB_FULL_TESTS)
  add_test(NAME opencl_oclgrind_small_device
    COMMAND ${under_oclgrind} Kernels.Every*:Kernels.Short*:Chains.Convert*
      --max-wgsize 24 --local-mem-size 2048)
endif()
add_test(NAME opencl_oclgrind_sees_a_race COMMAND ${under_oclgrind} *.SeesARace)
set_tests_properties(opencl_oclgrind_sees_a_race PROPERTIES
  PASS_REGULAR_EXPRESSION "data race.*Oclgrind found faults")
