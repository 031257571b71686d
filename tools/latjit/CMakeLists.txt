find_package(CLI11 REQUIRED)

add_executable(latjit_command)
latjit_add_all_sources(latjit_command)
latjit_wall_in(latjit_command runtime_workings cache_upkeep io_files chroma_command thermo_json)
set_target_properties(latjit_command PROPERTIES OUTPUT_NAME latjit)
target_link_libraries(latjit_command PRIVATE latjit CLI11::CLI11 fmt::fmt)
# CLI11 is slow to optimise, and parsing a command line takes no time.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS LATJIT_VERSION="${PROJECT_VERSION}")

target_link_libraries(latjit_command PRIVATE nlohmann_json::nlohmann_json)
