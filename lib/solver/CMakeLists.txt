latjit_room(solver USES dsl fermion LIBRARIES fmt::fmt Eigen3::Eigen OpenMP::OpenMP_CXX)
target_compile_definitions(latjit_solver PRIVATE EIGEN_DONT_PARALLELIZE)  # for the same bits
# The solvers only build graphs, so optimising them would gain nothing.
set_source_files_properties(colour_vectors/solvers.cpp wilson_vectors/solvers.cpp PROPERTIES
  COMPILE_OPTIONS -Og SKIP_UNITY_BUILD_INCLUSION ON)
