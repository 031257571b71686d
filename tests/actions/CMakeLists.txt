latjit_test(actions actions_test.cpp)
latjit_test_on_two_ranks(actions)
