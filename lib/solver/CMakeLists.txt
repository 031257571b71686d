latjit_room(solver USES dsl LIBRARIES fmt::fmt latjit_eigen OpenMP::OpenMP_CXX)
