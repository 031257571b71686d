latjit_room(gauge USES dsl LIBRARIES fmt::fmt)
