latjit_test(gluons amplitude_test.cpp language_test.cpp scattering_test.cpp)
set_target_properties(test_gluons PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH)

latjit_command_test(gluons_command command_test.py COST 80)
