file(GLOB random_programs CONFIGURE_DEPENDS random_programs/*.cpp)
latjit_test(random_programs ${random_programs} COST 90 THREADED KERNELS test-cache-random)
latjit_test(dsl algebra.cpp any_field.cpp codecs.cpp errors.cpp fields.cpp functions.cpp random.cpp reductions.cpp types.cpp THREADED)
latjit_test(dsl_references references.cpp)
latjit_test(dsl_threads threads.cpp THREADED)
latjit_test(dsl_philox philox.cpp)
latjit_test(dsl_device device.cpp)
latjit_test_on_two_ranks(dsl_device)
latjit_test(dsl_sizes sizes.cpp THREADED)
latjit_test(dsl_explain explain.cpp)

latjit_command_test(dsl_type_errors type_errors_test.py)
set_property(TEST dsl_type_errors APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER}
  "LATJIT_INCLUDES=$<JOIN:$<TARGET_PROPERTY:latjit,INTERFACE_INCLUDE_DIRECTORIES>,:>")
