find_package(fmt REQUIRED GLOBAL)

latjit_room(codegen INTERNAL
  SOURCES error.cpp
  LIBRARIES fmt::fmt)
