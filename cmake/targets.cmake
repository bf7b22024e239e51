# The targets beside opslib::opslib. The source tree and the installed package both include this
# file, once, with opslib::opslib defined and OPSLIB_INCLUDE_DIR set. So it and the files that it
# includes use nothing else of the project, require nothing but xsimd and build nothing unasked.

# Debian's `xsimd` target links `xtl` without defining it, so take only its include directories.
get_target_property(opslib_xsimd_includes xsimd INTERFACE_INCLUDE_DIRECTORIES)
add_library(opslib::xsimd INTERFACE IMPORTED)
target_include_directories(opslib::xsimd INTERFACE ${opslib_xsimd_includes})
unset(opslib_xsimd_includes)

include(${CMAKE_CURRENT_LIST_DIR}/dispatch.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/opencl.cmake)
