latjit_test(solver solver_test.cpp)
latjit_test(solver_methods methods_test.cpp COST 40)
latjit_test_on_two_ranks(solver_methods)
