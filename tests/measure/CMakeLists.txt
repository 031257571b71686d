latjit_test(measure measure_test.cpp)
latjit_test(quarks quarks_test.cpp)
latjit_test_on_two_ranks(quarks)
