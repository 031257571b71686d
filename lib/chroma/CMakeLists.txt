latjit_room(chroma USES fermion gauge gauge_files hmc io measure qdp solver INTERNALS io_files runtime_grids
  LIBRARIES fmt::fmt ${LATJIT_XXHASH})
target_include_directories(latjit_chroma PRIVATE .)
set_source_files_properties(common_groups.cpp PROPERTIES
  COMPILE_DEFINITIONS LATJIT_VERSION="${PROJECT_VERSION}")

latjit_interface(chroma_command HEADERS command/command_line.h command/job_flags.h command/programs.h)
