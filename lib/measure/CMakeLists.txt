latjit_room(measure
  SOURCES baryons.cpp mesons.cpp momenta.cpp propagator.cpp source.cpp
  USES dsl gauge solver
  LIBRARIES fmt::fmt)
