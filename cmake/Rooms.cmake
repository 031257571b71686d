# A room is a folder with one job. It sees the public headers of the rooms that it USES, the
# INTERNALS that it names (Walls.cmake), and nothing else. All rooms are linked into the one shared
# library `latjit`.
#
#   latjit_room(NAME [USES rooms...] [INTERNALS interfaces...] [LIBRARIES third-party targets...]
#               [EXCEPT sources...] [NO_CALL_SITES])
#
# Its sources are the .cpp files below its folder, and its public headers are in include/latjit/.
# It is built with line numbers, for the profile, unless it has NO_CALL_SITES.
include(${CMAKE_CURRENT_LIST_DIR}/Walls.cmake)

function(latjit_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "NO_CALL_SITES" "" "USES;INTERNALS;LIBRARIES;EXCEPT")
  add_library(latjit_${name} OBJECT)
  latjit_add_all_sources(latjit_${name} ${room_EXCEPT})
  latjit_wall_in(latjit_${name} ${room_INTERNALS})
  list(TRANSFORM room_USES PREPEND latjit_)
  target_link_libraries(latjit_${name} PUBLIC ${room_USES} PRIVATE ${room_LIBRARIES})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(latjit_${name} PUBLIC include)
    set_property(GLOBAL APPEND PROPERTY LATJIT_INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/include)
  endif()
  if(NOT room_NO_CALL_SITES)
    target_compile_options(latjit_${name} PRIVATE -g1)
  endif()
  set_property(GLOBAL APPEND PROPERTY LATJIT_ROOMS latjit_${name})
endfunction()

# latjit_add_all_sources(TARGET [exceptions...]): they compile in a few groups of equal size,
# whichever subfolders they are in.
function(latjit_add_all_sources target)
  set(largest_group 24)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  list(LENGTH sources count)
  math(EXPR size "(${count} - 1) / ((${count} - 1) / ${largest_group} + 1) + 1")
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE ${size})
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
  target_compile_options(latjit INTERFACE ${LATJIT_USER_FLAGS})
  get_property(modules GLOBAL PROPERTY LATJIT_MODULES)
  if(modules)
    add_dependencies(latjit ${modules})
  endif()
endfunction()
