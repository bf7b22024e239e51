# A user's project that runs the tour on opslib::dispatch, for `check`.
cmake_minimum_required(VERSION 3.21)
project(tour LANGUAGES CXX)

# A cross compiler must get xsimd without the host's other headers.
add_library(xsimd INTERFACE IMPORTED)
target_include_directories(xsimd INTERFACE ${XSIMD})
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror)
add_subdirectory(../../.. opslib)

foreach(level O0 O2)
  add_executable(tour_${level} ../tour.cpp)
  target_compile_definitions(tour_${level} PRIVATE TOUR_DISPATCH)
  target_compile_options(tour_${level} PRIVATE -${level} $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
  target_link_libraries(tour_${level} PRIVATE opslib::dispatch -static)
endforeach()
