include(../cli/CommandTest.cmake)

latjit_test(thermo analysis_test.cpp traces_test.cpp)
latjit_test_on_two_ranks(thermo)
latjit_test(thermo_dense dense_test.cpp)
target_link_libraries(test_thermo_dense PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)

latjit_command_test(thermo_commands commands_test.py)
if(LATJIT_MPIRUN AND TARGET latjit_openmpi)
  set_property(TEST thermo_commands APPEND PROPERTY ENVIRONMENT OPENMPI_RUN=${LATJIT_MPIRUN})
endif()
set_tests_properties(thermo_commands PROPERTIES
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/ranks)
latjit_command_test(thermo_reference reference_test.py)
set_tests_properties(thermo_reference PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600)
