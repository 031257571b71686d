latjit_test(remez remez_test.cpp)
latjit_test(hmc_dynamics dynamics_test.cpp COST 30)
latjit_test(boundaries boundaries_test.cpp COST 60)
latjit_test_on_two_ranks(boundaries SLOW)
