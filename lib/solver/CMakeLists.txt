latjit_room(solver USES dsl fermion LIBRARIES fmt::fmt)
