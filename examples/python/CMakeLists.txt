cmake_minimum_required(VERSION 3.21)
project(opslib_python LANGUAGES CXX)

if(EXISTS ${PROJECT_SOURCE_DIR}/library)  # in a source distribution
  add_subdirectory(library)
elseif(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../.. library)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN opslib
  src/call.cpp src/copy.cpp src/element.cpp src/module.cpp src/numpy.cpp src/operations.cpp
  src/torch.cpp)
target_link_libraries(_core PRIVATE opslib::dispatch Threads::Threads)
# First, as Debian links the headers of its own NumPy into Python's.
target_include_directories(_core SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
set_target_properties(_core PROPERTIES UNITY_BUILD ON)

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS _core DESTINATION opslib)
else()
  add_subdirectory(tests)
endif()
