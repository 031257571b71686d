latjit_room(chroma
  SOURCES
    common_groups.cpp configuration.cpp fermion_action.cpp job.cpp measurements.cpp
    named_objects.cpp quark_record.cpp run.cpp values.cpp
    command_line.cpp job_flags.cpp user_measurements.cpp
    measurements/erase_object.cpp measurements/hadron_spectrum.cpp measurements/make_source.cpp
    measurements/plaquette.cpp measurements/propagator.cpp measurements/sink_smear.cpp
  USES fermion gauge gauge_files io measure solver
  LIBRARIES fmt::fmt)
target_include_directories(latjit_chroma PRIVATE .)
set_source_files_properties(common_groups.cpp PROPERTIES
  COMPILE_DEFINITIONS LATJIT_VERSION="${PROJECT_VERSION}")
