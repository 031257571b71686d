latjit_test(qdp_io binary_test.cpp field_file_test.cpp map_object_test.cpp xml_test.cpp)
latjit_test_on_two_ranks(qdp_io)
