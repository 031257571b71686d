latjit_test(pool blocks.cpp fields.cpp THREADED)
latjit_command_test(pool_commands commands_test.py COST 150 LEAKS SLOW)
