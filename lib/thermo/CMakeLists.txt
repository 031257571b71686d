latjit_room(thermo USES dsl io gauge fermion solver gauge_files
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)

latjit_interface(thermo_json HEADERS saved/run_json.h)
