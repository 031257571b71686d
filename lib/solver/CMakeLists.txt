latjit_room(solver USES dsl LIBRARIES fmt::fmt Eigen3::Eigen OpenMP::OpenMP_CXX)
target_compile_definitions(latjit_solver PRIVATE EIGEN_DONT_PARALLELIZE)  # for the same bits
