latjit_test(qdp interface.cpp)
latjit_test_on_two_ranks(qdp)
