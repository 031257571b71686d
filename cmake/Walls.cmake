# Which private headers a target may include. They are named from the source root, as
# "codegen/plan/program.h", but that root is on no include path. Instead, the build folder has a
# small tree of links for each room and for each interface, and the compiler finds only those.
# CheckWalls.cmake refuses what an include path cannot.

# latjit_interface(NAME HEADERS headers... [INTERNALS interfaces...]): private headers of this
# folder, for the targets that name it among their INTERNALS. It must bring all that they include.
function(latjit_interface name)
  cmake_parse_arguments(PARSE_ARGV 1 interface "" "" "HEADERS;INTERNALS")
  set(tree ${PROJECT_BINARY_DIR}/walls/interfaces/${name})
  file(REMOVE_RECURSE ${tree})
  foreach(header ${interface_HEADERS})
    latjit_link_into(${tree} ${CMAKE_CURRENT_SOURCE_DIR}/${header})
  endforeach()
  add_library(latjit_interface_${name} INTERFACE)
  add_library(latjit_interface::${name} ALIAS latjit_interface_${name})
  target_include_directories(latjit_interface_${name} INTERFACE ${tree})
  list(TRANSFORM interface_INTERNALS PREPEND latjit_interface::)
  target_link_libraries(latjit_interface_${name} INTERFACE ${interface_INTERNALS})
endfunction()

# latjit_inner_room(FOLDER [EXPORTS headers...] [REACHES_UP headers...]): a subfolder of the room
# that is declared next, or "." for its loose files. It sees what the inner rooms before it export.
# REACHES_UP declares a cycle: headers of later inner rooms, named from the room's folder.
function(latjit_inner_room folder)
  cmake_parse_arguments(PARSE_ARGV 1 inner "" "" "EXPORTS;REACHES_UP")
  foreach(header ${latjit_inner_exports} ${inner_REACHES_UP})
    list(APPEND latjit_doors ${folder}:${header})
  endforeach()
  list(TRANSFORM inner_EXPORTS PREPEND ${folder}/)
  list(APPEND latjit_inner_exports ${inner_EXPORTS})
  return(PROPAGATE latjit_doors latjit_inner_exports)
endfunction()

# latjit_wall_in(TARGET [interfaces...]): it sees its own folder, and these.
function(latjit_wall_in target)
  latjit_see_own_folder(${target})
  list(TRANSFORM ARGN PREPEND latjit_interface:: OUTPUT_VARIABLE interfaces)
  target_link_libraries(${target} PRIVATE ${interfaces})

  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.h *.cpp)
  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckWalls.cmake)
  add_custom_command(OUTPUT walls.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DROOM=${CMAKE_CURRENT_SOURCE_DIR}
            "-DFILES=${files}" "-DDOORS=${latjit_doors}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch walls.checked
    DEPENDS ${files} ${check} COMMENT "Checking the walls of ${target}" VERBATIM)
  # As a step of the target itself, it would wait until all the rooms below are compiled.
  add_custom_target(${target}_walls DEPENDS walls.checked)
  add_dependencies(${target} ${target}_walls)
endfunction()

function(latjit_see_own_folder target)
  set(tree ${PROJECT_BINARY_DIR}/walls/rooms/${target})
  latjit_link_into(${tree} ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} PRIVATE ${tree})
endfunction()

# Gives a file or folder the place in `tree` that it has in the source root.
function(latjit_link_into tree path)
  if(NOT EXISTS ${path})
    message(FATAL_ERROR "An interface lists ${path}, which does not exist.")
  endif()
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${tree}/${folder})
  file(CREATE_LINK ${path} ${tree}/${name} SYMBOLIC)
endfunction()
