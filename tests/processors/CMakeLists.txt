# What tools/check-arm builds, for both processors.
add_custom_target(core_tests DEPENDS latjit_command test_random_programs test_dsl test_threads)

latjit_command_test(processors processors_test.py)
