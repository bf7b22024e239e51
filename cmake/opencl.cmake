# opslib::opencl, defined only where OpenCL and Boost's headers are found. Read both by opslib's own
# project and by its installed package. A function, so that no variable of the user's changes.
function(_opslib_add_opencl)
  if(NOT TARGET OpenCL::OpenCL)
    find_package(OpenCL QUIET)
  endif()
  if(TARGET OpenCL::OpenCL AND NOT TARGET Boost::headers)
    find_package(Boost QUIET CONFIG)
  endif()
  if(TARGET OpenCL::OpenCL AND TARGET Boost::headers)
    add_library(opslib::opencl INTERFACE IMPORTED GLOBAL)
    target_link_libraries(opslib::opencl INTERFACE opslib::opslib OpenCL::OpenCL Boost::headers)
  endif()
endfunction()

if(NOT TARGET opslib::opencl)
  _opslib_add_opencl()
endif()
