latjit_test(gauge gauge_test.cpp)

latjit_test(glue loops_test.cpp smearing_test.cpp updates_test.cpp)
set_target_properties(test_glue PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH)
latjit_test_on_two_ranks(glue SLOW)
latjit_long_test(glue)

latjit_test(group group_test.cpp colours_test.cpp SLOW)
set_target_properties(test_group PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH)
latjit_test_on_two_ranks(group SLOW)
latjit_long_test(group COST 100)
