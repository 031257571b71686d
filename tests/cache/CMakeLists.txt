include(../cli/CommandTest.cmake)

# The scripts find these programs beside the `latjit` command.
foreach(program small_job ranks_job kernel_tour)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE latjit fmt::fmt)
  target_compile_options(${program} PRIVATE -O0)
endforeach()

foreach(topic commands faults gpu_compile precompile ranks tuning)
  latjit_command_test(cache_${topic} ${topic}_test.py)
endforeach()
set_property(TEST cache_gpu_compile APPEND PROPERTY
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/chroma)
