latjit_room(gauge_files USES gauge io solver INTERNALS io_formats LIBRARIES fmt::fmt)
