latjit_test(codegen description.cpp divisor.cpp flops.cpp planner.cpp sketch.cpp)
