latjit_room(thermo USES dsl io gauge fermion solver gauge_files
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
