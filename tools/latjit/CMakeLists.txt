find_package(CLI11 REQUIRED)

add_executable(latjit_command gauge_info.cpp lattice_option.cpp main.cpp)
target_sources(latjit_command PRIVATE bench/bench.cpp bench/dslash.cpp bench/front_end.cpp
  bench/halo.cpp bench/memory.cpp bench/report.cpp bench/solver.cpp)
target_include_directories(latjit_command PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(latjit_command PROPERTIES OUTPUT_NAME latjit)
target_link_libraries(latjit_command PRIVATE latjit CLI11::CLI11 fmt::fmt)
# CLI11 is slow to optimise, and parsing a command line takes no time.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS LATJIT_VERSION="${PROJECT_VERSION}")

# `cache` and `info` look inside the runtime.
target_sources(latjit_command PRIVATE cache.cpp cache_compile.cpp info.cpp)
target_include_directories(latjit_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(latjit_command PRIVATE nlohmann_json::nlohmann_json)
