latjit_test(quarks quarks_test.cpp)
latjit_test_on_two_ranks(quarks)

latjit_command_test(quarks_input input_test.py)
