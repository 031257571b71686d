latjit_test(actions actions_test.cpp any_action_test.cpp COST 60)
latjit_test_on_two_ranks(actions)
latjit_test(clover_variants clover_variants_test.cpp COST 60)
latjit_test_on_two_ranks(clover_variants)
