latjit_test(qdp_io binary_test.cpp field_file_test.cpp xml_test.cpp)

# The same cases on a lattice that is split over two ranks.
find_program(LATJIT_MPIRUN mpirun.openmpi)
if(LATJIT_MPIRUN AND TARGET latjit_openmpi)
  get_test_property(qdp_io ENVIRONMENT environment)
  add_test(NAME qdp_io_ranks COMMAND ${LATJIT_MPIRUN} -n 2 $<TARGET_FILE:test_qdp_io>)
  set_tests_properties(qdp_io_ranks PROPERTIES TIMEOUT 300 ENVIRONMENT
    "${environment};OMP_NUM_THREADS=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
