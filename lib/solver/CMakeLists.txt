latjit_room(solver
  SOURCES convergence.cpp solve.cpp
  USES dsl fermion
  LIBRARIES fmt::fmt)
