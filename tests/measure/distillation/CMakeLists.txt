latjit_test(distillation distillation_test.cpp THREADED)
target_link_libraries(test_distillation PRIVATE Eigen3::Eigen)
latjit_test_on_two_ranks(distillation)
latjit_test(distillation_files files_test.cpp NEEDS latjit_hdf5)
target_compile_definitions(test_distillation_files PRIVATE
  LATJIT_EXAMPLE="${PROJECT_SOURCE_DIR}/examples/distillation.ini.xml")
