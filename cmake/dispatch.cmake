# opslib::dispatch: the kernels once per instruction set, compiled in the user's build and only when
# something links them. Read both by opslib's own project and by its installed package.
if(TARGET opslib::dispatch)
  return()
endif()

# Adds a file that includes <opslib/dispatch/${part}.ipp>. A file's own flags come after the user's.
function(_opslib_add_dispatch_file part arch)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/opslib_dispatch/${part}_${arch}.cpp")
  file(CONFIGURE OUTPUT "${file}" CONTENT "#include <opslib/dispatch/${part}.ipp>\n")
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

function(_opslib_add_dispatch)
  add_library(opslib_dispatch STATIC EXCLUDE_FROM_ALL)
  target_link_libraries(opslib_dispatch PRIVATE opslib::opslib)
  set_target_properties(opslib_dispatch PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF)

  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    # A later -march does not undo the user's -mavx2. -mno-sse3 does, with all else above SSE2.
    set(sse2 -march=x86-64 -mtune=generic -mno-sse3 -mno-gfni -mno-popcnt -mno-bmi -mno-bmi2
             -mno-lzcnt -mno-movbe -mno-prfchw)
    # choice.ipp must ask the processor for each of these.
    set(sse4_2 ${sse2} -msse4.2 -mpopcnt)
    set(avx2 ${sse4_2} -mavx2 -mfma -mf16c -mbmi -mbmi2)
    set(avx512bw ${avx2} -mavx512bw -mavx512cd -mavx512dq -mavx512vl)
    _opslib_add_dispatch_file(choice sse2 ${sse2})
    foreach(arch sse2 sse4_2 avx2 avx512bw)
      _opslib_add_dispatch_file(kernels ${arch} ${${arch}})
    endforeach()
    _opslib_add_dispatch_file(pass_choice sse2 ${sse2})
    foreach(arch sse2 sse4_2 avx2)
      _opslib_add_dispatch_file(passes ${arch} ${${arch}})
    endforeach()
  else()
    foreach(part choice kernels pass_choice passes)
      _opslib_add_dispatch_file(${part} default_arch)
    endforeach()
  endif()

  # Imported, not an alias, so that a user can export a target that links it.
  add_library(opslib::dispatch INTERFACE IMPORTED GLOBAL)
  target_link_libraries(opslib::dispatch INTERFACE opslib_dispatch opslib::opslib)
endfunction()

_opslib_add_dispatch()
