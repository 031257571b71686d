latjit_test(fermion fermion_test.cpp)
latjit_test(domain_wall domain_wall_test.cpp COST 40)
latjit_test_on_two_ranks(domain_wall SLOW)
