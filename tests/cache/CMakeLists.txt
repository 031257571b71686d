# The scripts find these programs beside the `latjit` command.
foreach(program small_job loop_job multigrid_job ranks_job kernel_tour)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE latjit fmt::fmt)
  target_compile_options(${program} PRIVATE -O0)
endforeach()

foreach(topic commands faults multigrid precompile tuning)
  latjit_command_test(cache_${topic} ${topic}_test.py)
endforeach()
latjit_command_test(cache_gpu_compile gpu_compile_test.py COST 40 LEAKS)
latjit_command_test(cache_ranks ranks_test.py CORES 2 LEAKS SLOW)
