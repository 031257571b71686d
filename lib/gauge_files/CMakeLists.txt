latjit_room(gauge_files USES gauge io LIBRARIES fmt::fmt)
