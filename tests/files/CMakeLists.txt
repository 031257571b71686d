include(../cli/CommandTest.cmake)

find_program(LATJIT_OPENMPI_RUN NAMES mpirun.openmpi orterun)
foreach(name convert objects job plot)
  latjit_command_test(files_${name} ${name}_test.py)
  set_property(TEST files_${name} PROPERTY ENVIRONMENT_MODIFICATION
    PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/chroma
    PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/ranks)
  if(TARGET latjit_openmpi AND LATJIT_OPENMPI_RUN)
    set_property(TEST files_${name} APPEND PROPERTY ENVIRONMENT OPENMPI_RUN=${LATJIT_OPENMPI_RUN})
  endif()
endforeach()
