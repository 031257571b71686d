latjit_command_test(walls walls_test.py)
set_property(TEST walls APPEND PROPERTY ENVIRONMENT CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER})
