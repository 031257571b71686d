# The libraries that rooms link. They are found here, and not as GLOBAL targets, so that a project
# which fetches latjit does not see them.
find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# Eigen with the same bits on every machine. Left to itself, it would fuse multiply-adds on Arm, and
# order its sums by the number of threads, the vector registers and the sizes of the caches.
add_library(latjit_eigen INTERFACE)
target_link_libraries(latjit_eigen INTERFACE Eigen3::Eigen)
target_compile_definitions(latjit_eigen INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_DONT_VECTORIZE
  EIGEN_NO_CPUID EIGEN_DEFAULT_L1_CACHE_SIZE=32768 EIGEN_DEFAULT_L2_CACHE_SIZE=524288
  EIGEN_DEFAULT_L3_CACHE_SIZE=4194304)
