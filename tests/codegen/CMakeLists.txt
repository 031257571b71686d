latjit_test(codegen
  emit/flops.cpp lowering/divisor.cpp plan/description.cpp plan/planner.cpp plan/random_plans.cpp
  plan/windows.cpp sketch.cpp)
