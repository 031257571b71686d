latjit_room(gluons USES dsl LIBRARIES fmt::fmt)
