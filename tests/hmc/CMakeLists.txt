latjit_test(remez remez_test.cpp)
latjit_test(hmc_dynamics dynamics_test.cpp COST 30)
