latjit_room(dsl NO_CALL_SITES USES runtime INTERNALS codegen_plans runtime_fields LIBRARIES fmt::fmt)
