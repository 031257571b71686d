latjit_test(eigen eigen_test.cpp)
latjit_test_on_two_ranks(eigen)
