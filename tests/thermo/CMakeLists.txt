latjit_test(thermo analysis_test.cpp traces_test.cpp)
latjit_test_on_two_ranks(thermo SLOW)
latjit_test(thermo_dense dense_test.cpp COST 70)
target_link_libraries(test_thermo_dense PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)

latjit_command_test(thermo_commands commands_test.py SLOW)
latjit_command_test(thermo_reference reference_test.py COST 230)
