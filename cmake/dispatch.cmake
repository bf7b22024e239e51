# opslib::dispatch: the planner, and the kernels once per instruction set, compiled in the user's
# build and only when something links them. Read by opslib's own project and its installed package.
if(TARGET opslib::dispatch)
  return()
endif()

# Adds a file that includes <opslib/dispatch/${part}.ipp>. A file's own flags come after the user's.
# Only the preprocessor knows the processor for sure, so each file asks whether it is needed.
function(_opslib_add_dispatch_file part arch)
  set(if_needed "#ifdef __x86_64__")
  if(arch STREQUAL "default_arch")
    set(if_needed "#ifndef __x86_64__")
  endif()
  set(file "${CMAKE_CURRENT_BINARY_DIR}/opslib_dispatch/${part}_${arch}.cpp")
  file(CONFIGURE OUTPUT "${file}" CONTENT "${if_needed}
#include <opslib/dispatch/${part}.ipp>
#else
extern const char opslib_no_${part}_${arch} = 0;  // Apple's ranlib warns of an empty object
#endif
")
  if(ARGN AND x86_64_slice)
    list(TRANSFORM ARGN PREPEND "-Xarch_x86_64;")
    list(APPEND ARGN -Wno-unused-command-line-argument)
  endif()
  target_sources(opslib_dispatch PRIVATE "${file}")
  # The linker keeps one copy of each inline function. So opslib's get a namespace for this file
  # alone, and the standard library's must all be inlined, which link-time optimisation would undo.
  # Clang before 16 warns when -fno-fast-math undoes a -ffast-math.
  set(old_clang "$<AND:$<CXX_COMPILER_ID:Clang>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,16>>")
  set(exact -fno-fast-math "$<${old_clang}:-Wno-overriding-t-option>")
  set_source_files_properties("${file}" PROPERTIES
    COMPILE_DEFINITIONS "OPSLIB_DISPATCH_ARCH=${arch};OPSLIB_ISA=dispatch_${arch}"
    COMPILE_OPTIONS "-O3;-finline;-finline-functions;-fno-lto;${exact};${ARGN}")
endfunction()

function(_opslib_compiles_for_x86_64 answer)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/opslib_dispatch")
  file(CONFIGURE OUTPUT "${folder}/probe.cpp" CONTENT "#ifndef __x86_64__\n#error\n#endif\n")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(OPSLIB_COMPILES_FOR_X86_64 "${folder}" "${folder}/probe.cpp")
  set(${answer} ${OPSLIB_COMPILES_FOR_X86_64} PARENT_SCOPE)
endfunction()

function(_opslib_add_dispatch)
  add_library(opslib_dispatch STATIC EXCLUDE_FROM_ALL)
  target_link_libraries(opslib_dispatch PRIVATE opslib::opslib)
  set_target_properties(opslib_dispatch PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF)

  # On Apple's systems one command may compile for several processors, chosen as late as the build.
  set(x86_64_slice OFF)
  if(APPLE AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    set(x86_64_slice ON)
  else()
    _opslib_compiles_for_x86_64(x86_64_only)
  endif()
  if(x86_64_slice OR x86_64_only)
    # A later -march does not undo the user's -mavx2. -mno-sse3 does, with all else above SSE2.
    set(sse2 -march=x86-64 -mtune=generic -mno-sse3 -mno-gfni -mno-popcnt -mno-bmi -mno-bmi2
             -mno-lzcnt -mno-movbe -mno-prfchw)
    # choice.ipp must ask the processor for each of these.
    set(sse4_2 ${sse2} -msse4.2 -mpopcnt)
    set(avx2 ${sse4_2} -mavx2 -mfma -mf16c -mbmi -mbmi2)
    set(avx512bw ${avx2} -mavx512bw -mavx512cd -mavx512dq -mavx512vl)
    foreach(part planner conversions any_op choice)
      _opslib_add_dispatch_file(${part} sse2 ${sse2})
    endforeach()
    foreach(arch sse2 sse4_2 avx2 avx512bw)
      _opslib_add_dispatch_file(kernels ${arch} ${${arch}})
    endforeach()
    foreach(arch sse2 sse4_2 avx2)
      _opslib_add_dispatch_file(passes ${arch} ${${arch}})
    endforeach()
  endif()
  foreach(part planner conversions any_op choice kernels passes)
    _opslib_add_dispatch_file(${part} default_arch)
  endforeach()

  # Imported, not an alias, so that a user can export a target that links it.
  add_library(opslib::dispatch INTERFACE IMPORTED GLOBAL)
  target_link_libraries(opslib::dispatch INTERFACE opslib_dispatch opslib::opslib)
endfunction()

_opslib_add_dispatch()
