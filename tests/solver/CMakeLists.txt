latjit_test(solver solver_test.cpp)
