latjit_room(gauge USES dsl tape LIBRARIES fmt::fmt)
