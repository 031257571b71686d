include(${CMAKE_CURRENT_SOURCE_DIR}/CommandTest.cmake)

latjit_command_test(cli_usage usage_test.py)
latjit_command_test(cli_gauge_info gauge_info_test.py)
