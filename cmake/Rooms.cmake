# A room is a folder with one job. It sees the public headers of the rooms that it USES and no
# others; all rooms are linked into the one shared library `latjit`.
#
#   latjit_room(NAME [SOURCES files...] [USES rooms...] [LIBRARIES third-party targets...] [INTERNAL])
#
# Without SOURCES it is all the .cpp files below its folder. Public headers live in the room's
# include/latjit/. An INTERNAL room may also include the private headers of the rooms below it, as
# "codegen/ir.h".
function(latjit_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "INTERNAL" "" "SOURCES;USES;LIBRARIES")
  add_library(latjit_${name} OBJECT ${room_SOURCES})
  if(NOT room_SOURCES)
    latjit_add_all_sources(latjit_${name})
  endif()
  list(TRANSFORM room_USES PREPEND latjit_)
  target_link_libraries(latjit_${name} PUBLIC ${room_USES} PRIVATE ${room_LIBRARIES})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(latjit_${name} PUBLIC include)
    set_property(GLOBAL APPEND PROPERTY LATJIT_INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/include)
  endif()
  if(room_INTERNAL)
    target_include_directories(latjit_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  else()
    target_compile_options(latjit_${name} PRIVATE -g1)  # line numbers for the profile's call sites
  endif()
  set_property(GLOBAL APPEND PROPERTY LATJIT_ROOMS latjit_${name})
endfunction()

# Each subfolder is one group of a unity build.
function(latjit_add_all_sources target)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(latjit_link_rooms)
  get_property(rooms GLOBAL PROPERTY LATJIT_ROOMS)
  get_property(includes GLOBAL PROPERTY LATJIT_INCLUDES)
  add_library(latjit SHARED)
  add_library(latjit::latjit ALIAS latjit)
  target_link_libraries(latjit PRIVATE ${rooms})
  target_link_options(latjit PRIVATE -Wl,-Bsymbolic-functions)
  set_target_properties(latjit PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(latjit PUBLIC "$<BUILD_INTERFACE:${includes}>")
  target_compile_features(latjit PUBLIC cxx_std_20)
  get_property(modules GLOBAL PROPERTY LATJIT_MODULES)
  if(modules)
    add_dependencies(latjit ${modules})
  endif()
endfunction()
