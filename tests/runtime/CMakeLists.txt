latjit_test(kernels kernel_lookup.cpp progress.cpp tuner.cpp)
