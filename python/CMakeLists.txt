# The Python package. It is put together in the build's python/ folder, for PYTHONPATH. These parts
# need nothing compiled, and are installed with any build, since the command runs them.
set(commands analysis commands plot)
set(LATJIT_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
  "Where in the prefix the Python package goes")
set(installed ${LATJIT_INSTALL_PYTHONDIR}/latjit)
cmake_path(SET installed NORMALIZE ${installed})
set(built ${PROJECT_BINARY_DIR}/python/latjit)

set(package_from_bin ../lib/python3/dist-packages/latjit)
if(LATJIT_INSTALL)
  include(GNUInstallDirs)
  cmake_path(ABSOLUTE_PATH installed BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE whole)
  cmake_path(RELATIVE_PATH whole BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
    OUTPUT_VARIABLE package_from_bin)
  file(RELATIVE_PATH lib_from_package ${whole} ${CMAKE_INSTALL_FULL_LIBDIR})
  list(TRANSFORM commands PREPEND latjit/ OUTPUT_VARIABLE folders)
  install(DIRECTORY ${folders} DESTINATION ${installed} PATTERN __pycache__ EXCLUDE)
endif()

# The command finds the package from its own folder, in the build as after installing.
target_compile_definitions(latjit_command PRIVATE LATJIT_PACKAGE_FROM_BIN="${package_from_bin}")
cmake_path(SET beside_command NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${package_from_bin})
foreach(folder ${built} ${beside_command})
  cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${folder} is_in_build)
  if(is_in_build)
    file(MAKE_DIRECTORY ${folder})
    foreach(part ${commands})
      file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/latjit/${part} ${folder}/${part} SYMBOLIC)
    endforeach()
  endif()
endforeach()

if(LATJIT_PYTHON_PACKAGE)
  add_subdirectory(native)
endif()
