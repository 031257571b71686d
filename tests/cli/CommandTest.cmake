# The functions that add tests are in ../Tests.cmake.
