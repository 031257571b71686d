# Programs as a user would write them. tests/examples checks what those of the tutorial print.
foreach(name plaquette smeared_correlator own_solver own_chroma su2_plane pion spectrum own_action
             qdp_nucleon twisted_mass)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE latjit::latjit)
endforeach()

foreach(name pion spectrum own_action twisted_mass)
  latjit_add_test(example_${name} COMMAND example_${name})
endforeach()
