latjit_room(gauge
  SOURCES observables.cpp start.cpp su3.cpp
  USES dsl
  LIBRARIES fmt::fmt)
