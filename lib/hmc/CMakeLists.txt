latjit_room(hmc USES cache dsl fermion gauge solver LIBRARIES Boost::headers fmt::fmt)
