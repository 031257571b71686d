latjit_room(fermion
  SOURCES boundary.cpp clover.cpp wilson.cpp
  USES dsl gauge
  LIBRARIES fmt::fmt)
