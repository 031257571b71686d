latjit_command_test(released released_test.py)
