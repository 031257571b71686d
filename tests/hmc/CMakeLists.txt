latjit_test(remez remez_test.cpp)
