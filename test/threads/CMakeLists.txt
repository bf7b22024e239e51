find_package(OpenMP QUIET COMPONENTS CXX)
find_package(TBB QUIET)

if(OpenMP_CXX_FOUND AND TBB_FOUND)
  opslib_add_test(threads_test UNITY
    SOURCES executors_test.cpp sharing_test.cpp
    LIBRARIES opslib_test_kernels OpenMP::OpenMP_CXX TBB::tbb)
  opslib_share_engine(threads_test)  # for the headers that are precompiled with OpenMP
else()
  message(STATUS "Leaving out the executors' tests, which need OpenMP and oneTBB")
endif()

# ThreadSanitizer must see the kernels' own stores, so this program compiles its own. It cannot be
# combined with the other sanitizers.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  opslib_add_test(races_test SOURCES races_test.cpp OPTIONS -fsanitize=thread)
  target_link_options(races_test PRIVATE -fsanitize=thread)
endif()
