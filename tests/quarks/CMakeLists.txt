include(../cli/CommandTest.cmake)

latjit_test(quarks quarks_test.cpp)
latjit_test_on_two_ranks(quarks)

latjit_command_test(quarks_input input_test.py)
set_tests_properties(quarks_input PROPERTIES
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/chroma)
