cmake_minimum_required(VERSION 3.25)
project(latjit VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Lattice field theory, compiled at run time")

option(LATJIT_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(LATJIT_INSTALL "Add the rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
option(LATJIT_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)

add_subdirectory(codegen)
add_subdirectory(cache)
add_subdirectory(runtime)
add_subdirectory(lib/dsl)
add_subdirectory(lib/tape)
add_subdirectory(lib/io)
add_subdirectory(lib/gauge)
add_subdirectory(lib/fermion)
add_subdirectory(lib/solver)
add_subdirectory(lib/hmc)
add_subdirectory(lib/measure)
add_subdirectory(lib/gluons)
add_subdirectory(lib/gauge_files)
add_subdirectory(lib/qdp)
add_subdirectory(lib/chroma)

latjit_link_rooms()

add_subdirectory(tools/latjit)

if(LATJIT_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

if(LATJIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
