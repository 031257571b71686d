latjit_test(remez remez_test.cpp)
latjit_test(hmc_dynamics dynamics_test.cpp COST 30)

latjit_command_test(hmc_input input_test.py)
latjit_command_test(hmc_restart restart_test.py COST 30)
latjit_command_test(hmc_history history_test.py)
latjit_command_test(hmc_files files_test.py)
