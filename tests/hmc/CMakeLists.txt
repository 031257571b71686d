latjit_test(remez remez_test.cpp)
latjit_test(hmc_dynamics dynamics_test.cpp)

include(../cli/CommandTest.cmake)
latjit_command_test(hmc_input input_test.py)
latjit_command_test(hmc_restart restart_test.py)
latjit_command_test(hmc_history history_test.py)
