# Other projects that use opslib, built outside the checkout.
foreach(way find_package FetchContent add_subdirectory pkg_config include_path)
  # All ways define the opt-in targets by the same files, so only one builds them.
  set(extent core)
  if(OPSLIB_FULL_TESTS AND way STREQUAL find_package)
    set(extent all)
  endif()
  add_test(NAME consumer_${way}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} ${extent} $<TARGET_EXISTS:opslib::opencl>
            -Dxsimd_DIR=${xsimd_DIR})
  set_tests_properties(consumer_${way} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

# For lint only.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL project/core.cpp project/dispatch.cpp)
target_link_libraries(consumer_sources PRIVATE opslib::opslib opslib_warnings)
if(TARGET opslib::opencl)
  target_sources(consumer_sources PRIVATE project/opencl.cpp)
  target_link_libraries(consumer_sources PRIVATE opslib::opencl)
endif()
