# The scripts find the programs beside the `latjit` command.
add_executable(rescaling_chroma rescaling_chroma.cpp)
target_link_libraries(rescaling_chroma PRIVATE latjit)
target_compile_options(rescaling_chroma PRIVATE -O0)

latjit_command_test(tutorial tutorial_test.py)
latjit_command_test(own_measurement own_measurement_test.py)
latjit_command_test(slurm_scripts slurm_test.py)

get_property(includes GLOBAL PROPERTY LATJIT_INCLUDES)
list(TRANSFORM includes PREPEND -I)
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
latjit_command_test(manual manual_test.py COST 120 CORES 2
  WORDS ${CMAKE_CXX_COMPILER} ${flags} ${includes})
