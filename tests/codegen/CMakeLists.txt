latjit_test(codegen
  emit/flops.cpp lowering/divisor.cpp plan/description.cpp plan/planner.cpp sketch.cpp)
