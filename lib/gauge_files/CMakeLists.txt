latjit_room(gauge_files SOURCES load.cpp save.cpp USES gauge io LIBRARIES fmt::fmt)
