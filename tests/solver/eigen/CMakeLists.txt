latjit_test(eigen eigen_test.cpp THREADED)
latjit_test_on_two_ranks(eigen)
