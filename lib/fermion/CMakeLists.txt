latjit_room(fermion USES dsl gauge LIBRARIES fmt::fmt)
