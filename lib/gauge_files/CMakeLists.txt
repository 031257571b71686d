latjit_room(gauge_files SOURCES load.cpp USES gauge io LIBRARIES fmt::fmt)
