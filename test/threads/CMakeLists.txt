# oneTBB is installed for the host alone.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)

opslib_add_test(threads_test
  SOURCES executors_test.cpp sharing_test.cpp
  LIBRARIES opslib_test_kernels OpenMP::OpenMP_CXX TBB::tbb)

# ThreadSanitizer must see the kernels' own stores, so this program compiles its own. It cannot be
# combined with the other sanitizers.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  opslib_add_test(races_test SOURCES races_test.cpp OPTIONS -fsanitize=thread)
  target_link_options(races_test PRIVATE -fsanitize=thread)
endif()
