latjit_inner_room(plan EXPORTS constants.h halo.h program.h tiles.h
  REACHES_UP lowering/arguments.h)  # a kernel's arguments must fit
latjit_inner_room(ir EXPORTS builder.h ir.h passes.h value.h word_type.h
  REACHES_UP emit/target.h)
latjit_inner_room(rules
  EXPORTS accumulator.h codec_rules.h random_rules.h scalar_rules.h tensor_rules.h
  REACHES_UP lowering/site_walk.h)  # sums work across lanes
latjit_inner_room(lowering EXPORTS lower.h
  REACHES_UP emit/target.h)
latjit_inner_room(emit)

latjit_room(codegen NO_CALL_SITES LIBRARIES fmt::fmt)

latjit_interface(codegen_program HEADERS plan/program.h)
# What a program becomes, and at what cost.
latjit_interface(codegen_plans INTERNALS codegen_program
  HEADERS plan/accesses.h plan/describe.h plan/planner.h plan/tiles.h ir/ir.h ir/value.h
          lowering/arguments.h lowering/trace.h emit/generate.h emit/target.h)
# What it takes to compile and launch a kernel.
latjit_interface(codegen_kernels INTERNALS codegen_plans
  HEADERS fingerprint.h plan/halo.h ir/builder.h ir/word_type.h
          rules/accumulator.h rules/codec_rules.h rules/tensor_rules.h
          lowering/halo_plan.h lowering/relation.h lowering/site_walk.h emit/emit.h emit/peak_probe.h)

# Cached kernels are keyed on this hash, so it covers the compilers' options too.
file(GLOB_RECURSE generator CONFIGURE_DEPENDS *.h *.cpp ${PROJECT_SOURCE_DIR}/runtime/compilers/*)
add_custom_command(OUTPUT fingerprint.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${generator}" -DOUTPUT=fingerprint.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  DEPENDS ${generator} VERBATIM)
target_sources(latjit_codegen PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
