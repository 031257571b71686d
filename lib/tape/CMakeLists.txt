latjit_room(tape NO_CALL_SITES USES dsl INTERNALS runtime_graph LIBRARIES fmt::fmt)
