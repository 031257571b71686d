include(../cli/CommandTest.cmake)

latjit_test(pool blocks.cpp fields.cpp)
latjit_command_test(pool_commands commands_test.py)
set_property(TEST pool_commands APPEND PROPERTY
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/chroma)
