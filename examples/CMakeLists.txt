# Programs as a user would write them. tests/examples checks what those of the tutorial print.
foreach(name plaquette smeared_correlator own_solver own_chroma su2_plane pion spectrum own_action)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE latjit::latjit)
endforeach()

foreach(name pion spectrum own_action)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES
    ENVIRONMENT "QDP_TEMP=${PROJECT_BINARY_DIR}/test-cache;QUDA_RESOURCE_PATH=${PROJECT_BINARY_DIR}/test-cache;OMP_WAIT_POLICY=passive")
endforeach()
