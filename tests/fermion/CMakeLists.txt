latjit_test(fermion fermion_test.cpp)
