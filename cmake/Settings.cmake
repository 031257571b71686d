# Language level, warnings and output folders for everything built here. They hold in this folder
# only, so a project that fetches latjit keeps its own.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  add_compile_options($<$<CONFIG:>:-O2>)  # if the outer project names no build type
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Reading the standard headers takes most of the time, so sources compile, and are linted, in groups.
# Names in the anonymous namespaces of one target must therefore differ.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

find_program(LATJIT_CCACHE ccache)
if(LATJIT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${LATJIT_CCACHE})
endif()

# Host arithmetic must round as written, whichever compiler builds it.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-semantic-interposition)
# On Arm, compilers fuse multiply-adds unasked, also in the headers' arithmetic in a user's program.
set(LATJIT_USER_FLAGS "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(LATJIT_USER_FLAGS -ffp-contract=off)
endif()
if(LATJIT_WERROR)
  add_compile_options(-Werror)
endif()
