find_library(LATJIT_XXHASH xxhash REQUIRED)

latjit_room(cache NO_CALL_SITES USES codegen
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json ${LATJIT_XXHASH})

latjit_interface(cache_stores HEADERS claim.h folder.h kernel_store.h tuning_store.h)
latjit_interface(cache_upkeep INTERNALS cache_stores HEADERS upkeep.h)
