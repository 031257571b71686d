find_package(fmt REQUIRED GLOBAL)

latjit_room(codegen INTERNAL
  SOURCES builder.cpp error.cpp passes.cpp value.cpp
  LIBRARIES fmt::fmt)

target_sources(latjit_codegen PRIVATE
  elementary/exact.cpp elementary/exponential.cpp elementary/inverse_trigonometric.cpp
  elementary/polynomial.cpp elementary/trigonometric.cpp)
