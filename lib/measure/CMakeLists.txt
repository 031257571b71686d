latjit_room(measure USES dsl gauge solver LIBRARIES fmt::fmt)
