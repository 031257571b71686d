latjit_test(tape replay_test.cpp rules_test.cpp tape_test.cpp)
latjit_test_on_two_ranks(tape)
