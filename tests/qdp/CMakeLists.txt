latjit_test(qdp host_loops.cpp interface.cpp)
latjit_test_on_two_ranks(qdp)

latjit_test(qdp_as_qdpxx as_qdpxx.cpp site_functions.cpp)
target_compile_definitions(test_qdp_as_qdpxx PRIVATE LATJIT_AS_QDPXX BASE_PRECISION=32)
latjit_test_on_two_ranks(qdp_as_qdpxx)
