include(../cli/CommandTest.cmake)

latjit_command_test(chroma_bad_input bad_input_test.py)
latjit_command_test(chroma_results results_test.py)
latjit_command_test(chroma_inverters inverters_test.py)
latjit_command_test(chroma_reference reference_test.py)
set_tests_properties(chroma_reference PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600)
