find_package(Python3 REQUIRED COMPONENTS Interpreter)

# latjit_command_test(NAME script): Python tests that drive the `latjit` command through command.py.
function(latjit_command_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set(environment
    LATJIT_COMMAND=$<TARGET_FILE:latjit_command> PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}
    QDP_TEMP=${PROJECT_BINARY_DIR}/test-cache QUDA_RESOURCE_PATH=${PROJECT_BINARY_DIR}/test-cache
    OMP_WAIT_POLICY=passive)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()
