find_package(fmt REQUIRED GLOBAL)

latjit_room(codegen INTERNAL
  SOURCES builder.cpp error.cpp passes.cpp value.cpp
  LIBRARIES fmt::fmt)
