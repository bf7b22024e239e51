# For lint only: test/portability/run builds it.
add_library(portability_sources OBJECT EXCLUDE_FROM_ALL tour.cpp)
target_link_libraries(portability_sources PRIVATE opslib::opslib opslib_warnings)
