latjit_test(tape rules_test.cpp tape_test.cpp)
latjit_test_on_two_ranks(tape)
