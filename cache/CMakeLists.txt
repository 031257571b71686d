find_library(LATJIT_XXHASH xxhash REQUIRED)

latjit_room(cache INTERNAL
  SOURCES claim.cpp folder.cpp kernel_store.cpp names.cpp remembered.cpp tuning_store.cpp upkeep.cpp
  USES codegen
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json ${LATJIT_XXHASH})
