latjit_room(measure USES dsl fermion gauge io solver LIBRARIES fmt::fmt latjit_eigen)
