if(NOT TARGET latjit_python)
  latjit_skipped_test(python "this build has no Python package")
  return()
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pytest" RESULT_VARIABLE status ERROR_QUIET)
if(NOT status EQUAL 0)
  latjit_skipped_test(python "${Python_EXECUTABLE} has no pytest")
  return()
endif()

add_executable(readme_hop readme_hop.cpp)
target_link_libraries(readme_hop PRIVATE latjit)
target_compile_options(readme_hop PRIVATE -O0)

# latjit_pytest(NAME): python_NAME, which runs NAME_test.py in the package's own Python.
function(latjit_pytest name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH tests)
  latjit_add_test(python_${name} ${ARGN} COMMAND ${Python_EXECUTABLE} -B -m pytest -q
    -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_property(TEST python_${name} APPEND PROPERTY ENVIRONMENT
    LATJIT_COMMAND=$<TARGET_FILE:latjit_command> OPENMPI_RUN=${LATJIT_RUN_openmpi}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${tests}/tools:${tests}/chroma:${tests}/examples:${tests}/runtime/ranks)
endfunction()

foreach(name language values misuse library dynamics exchange jobs process manual analysis)
  latjit_pytest(${name})
endforeach()
latjit_pytest(contractions SLOW)
latjit_pytest(statistics SLOW)
