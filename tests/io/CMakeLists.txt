latjit_test(io
  gauge_builder.cpp gauge_damage_test.cpp gauge_read_test.cpp gauge_samples_test.cpp
  output_file_test.cpp xml_read_test.cpp xml_write_test.cpp)
