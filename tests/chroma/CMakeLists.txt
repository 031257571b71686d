include(../cli/CommandTest.cmake)

latjit_command_test(chroma_bad_input bad_input_test.py)
latjit_command_test(chroma_results results_test.py)
latjit_command_test(chroma_reference reference_test.py)
