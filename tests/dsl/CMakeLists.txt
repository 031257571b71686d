file(GLOB random_programs CONFIGURE_DEPENDS random_programs/*.cpp)
latjit_test(random_programs ${random_programs})
latjit_test(dsl algebra.cpp errors.cpp fields.cpp functions.cpp random.cpp reductions.cpp types.cpp)
