latjit_room(fermion USES dsl gauge solver LIBRARIES fmt::fmt)
