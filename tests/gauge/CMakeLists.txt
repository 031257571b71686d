latjit_test(gauge gauge_test.cpp)
