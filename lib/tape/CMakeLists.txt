latjit_room(tape INTERNAL USES dsl LIBRARIES fmt::fmt)
