latjit_test(elementary elementary.cpp interpreter.cpp)
