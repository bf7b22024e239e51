# Other projects that use opslib, built outside the checkout.
foreach(way find_package FetchContent add_subdirectory)
  add_test(NAME consumer_${way}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} $<IF:$<BOOL:${OPSLIB_FULL_TESTS}>,all,core>
            $<TARGET_EXISTS:opslib::opencl> -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
            -Dxsimd_DIR=${xsimd_DIR})
endforeach()

# For lint only.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL project/core.cpp project/dispatch.cpp)
target_link_libraries(consumer_sources PRIVATE opslib::opslib opslib_warnings)
if(TARGET opslib::opencl)
  target_sources(consumer_sources PRIVATE project/opencl.cpp)
  target_link_libraries(consumer_sources PRIVATE opslib::opencl)
endif()
