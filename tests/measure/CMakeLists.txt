latjit_test(measure measure_test.cpp)
