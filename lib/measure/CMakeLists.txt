latjit_room(measure USES dsl fermion gauge io solver LIBRARIES fmt::fmt Eigen3::Eigen)
target_compile_definitions(latjit_measure PRIVATE EIGEN_DONT_PARALLELIZE)  # for the same bits
