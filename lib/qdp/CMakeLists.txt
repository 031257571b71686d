file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
latjit_room(qdp SOURCES ${sources} USES dsl io gauge gauge_files LIBRARIES fmt::fmt ZLIB::ZLIB)
# QDP++'s readers and writers are a typed face on lib/io, and include its private headers.
target_include_directories(latjit_qdp PRIVATE ${PROJECT_SOURCE_DIR})
