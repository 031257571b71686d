latjit_test(staggered links_test.cpp operator_test.cpp rhmc_test.cpp COST 100)
set_target_properties(test_staggered PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH)
target_link_libraries(test_staggered PRIVATE nlohmann_json::nlohmann_json)
latjit_test_on_two_ranks(staggered)
latjit_long_test(staggered)

latjit_command_test(staggered_input input_test.py COST 60)
