latjit_command_test(cli_usage usage_test.py)
latjit_command_test(cli_gauge_info gauge_info_test.py)
latjit_command_test(files_convert convert_test.py)
latjit_command_test(files_plot plot_test.py)

add_executable(skipping_cases skipping_cases.cpp)
target_link_libraries(skipping_cases PRIVATE test_main)
latjit_command_test(cli_skips skips_test.py)
