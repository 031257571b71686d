# QDP++'s readers and writers are a typed face on the formats of lib/io.
latjit_room(qdp USES dsl io gauge gauge_files INTERNALS io_formats LIBRARIES fmt::fmt ZLIB::ZLIB)
