# Cached kernels are keyed on this hash, so it covers the compilers' options too.
file(GLOB_RECURSE generator CONFIGURE_DEPENDS *.h *.cpp ${PROJECT_SOURCE_DIR}/runtime/compilers/*)
add_custom_command(OUTPUT fingerprint.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${generator}" -DOUTPUT=fingerprint.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  DEPENDS ${generator} VERBATIM)

latjit_room(codegen INTERNAL
  SOURCES
    accumulator.cpp arguments.cpp builder.cpp codec_rules.cpp
    colour_algebra.cpp cost.cpp cpu_walk.cpp describe.cpp
    elementary/exact.cpp elementary/exponential.cpp elementary/inverse_trigonometric.cpp
    elementary/polynomial.cpp elementary/trigonometric.cpp
    emit_cuda.cpp emit_nvptx.cpp emit_simd.cpp error.cpp face_walk.cpp generate.cpp gpu_walk.cpp
    halo.cpp host_tensor.cpp
    llvm_printer.cpp lower.cpp lowering/messages.cpp lowering/site_values.cpp
    passes/dead_code.cpp passes/early_use.cpp
    passes/prefetches.cpp passes/registers.cpp passes/reloads.cpp passes/shifts.cpp
    peak_probe.cpp planner.cpp program.cpp random_rules.cpp scalar_rules.cpp
    site_walk.cpp su3_coordinates.cpp u3_coordinates.cpp
    target.cpp temporaries.cpp tensor_rules.cpp trace.cpp value.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp
  LIBRARIES fmt::fmt)
