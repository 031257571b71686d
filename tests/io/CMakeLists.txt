latjit_test(io
  gauge_builder.cpp gauge_damage_test.cpp gauge_fuzz_test.cpp gauge_read_test.cpp
  gauge_samples_test.cpp output_file_test.cpp parton_grid_test.cpp
  xml_read_test.cpp xml_write_test.cpp THREADED)
if(TARGET latjit_hdf5)
  target_sources(test_io PRIVATE hdf5_test.cpp)
else()
  latjit_skipped_test(io_hdf5 "this build has no latjit_hdf5")
endif()
