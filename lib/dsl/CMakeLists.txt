latjit_room(dsl INTERNAL
  SOURCES
    any_field.cpp blocks.cpp checks.cpp explain.cpp layout.cpp many.cpp random.cpp scalar.cpp site_list.cpp
    site_table.cpp subset.cpp
  USES runtime
  LIBRARIES fmt::fmt)
