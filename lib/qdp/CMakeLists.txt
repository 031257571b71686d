file(GLOB io_sources CONFIGURE_DEPENDS io/*.cpp)

latjit_room(qdp
  SOURCES arrays.cpp functions.cpp layout.cpp map.cpp program.cpp streams.cpp timing.cpp
    ${io_sources}
  USES dsl io gauge gauge_files
  LIBRARIES fmt::fmt ZLIB::ZLIB)
