latjit_room(hmc USES dsl fermion gauge solver LIBRARIES fmt::fmt)
