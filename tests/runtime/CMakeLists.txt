latjit_test(kernels kernel_lookup.cpp tuner.cpp)
