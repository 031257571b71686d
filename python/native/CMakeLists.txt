# The compiled module, and the files of the package that need it.
function(latjit_has_numpy found candidate)
  execute_process(COMMAND ${candidate} -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${found} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python_EXECUTABLE python3 VALIDATOR latjit_has_numpy
  DOC "The Python, with NumPy, that the package is built for")
if(Python_EXECUTABLE)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
find_path(LATJIT_DLPACK dlpack/dlpack.h)
if(NOT pybind11_FOUND OR NOT LATJIT_DLPACK)
  set(lack "The Python package needs Python 3.11 or later with its headers, NumPy, pybind11 and "
           "DLPack (Debian: python3-dev, python3-numpy, pybind11-dev, libdlpack-dev)")
  if(SKBUILD)
    message(FATAL_ERROR ${lack})
  endif()
  message(STATUS ${lack} ", so this build has none")
  return()
endif()

Python_add_library(latjit_python MODULE WITH_SOABI)
latjit_add_all_sources(latjit_python)
target_link_libraries(latjit_python PRIVATE latjit pybind11::headers fmt::fmt)
target_include_directories(latjit_python SYSTEM PRIVATE ${LATJIT_DLPACK})
target_compile_definitions(latjit_python PRIVATE LATJIT_VERSION="${PROJECT_VERSION}")
target_compile_options(latjit_python PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(latjit_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${built}
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 5)

file(GLOB sources CONFIGURE_DEPENDS ../latjit/*.py ../latjit/*.pyi ../latjit/py.typed)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${built}/${name} SYMBOLIC)
endforeach()

if(LATJIT_INSTALL)
  # The second entry serves the build. To make room for another rpath on installing, CMake would add
  # empty entries, which mean the working folder.
  set_target_properties(latjit_python PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/${lib_from_package};$ORIGIN/../../lib" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS latjit_python LIBRARY DESTINATION ${installed})
  install(FILES ${sources} DESTINATION ${installed})
endif()
