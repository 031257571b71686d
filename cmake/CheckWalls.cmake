# Run with -P: refuses an #include in the FILES of the folder ROOM that goes round its walls, by
# `..` or an absolute path. If the room has inner rooms, DOORS lists as FOLDER:HEADER what each may
# include of the others. ROOT is the source root.
cmake_minimum_required(VERSION 3.25)

# The first folder of a path within the room, or "." if it has none.
function(inner_room_of path result)
  set(${result} . PARENT_SCOPE)
  if(path MATCHES "^([^/]+)/")
    set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
  endif()
endfunction()

set(directive "^[ \t]*#[ \t]*include[ \t]*([\"<])([^\">]+)")
foreach(file ${FILES})
  cmake_path(GET file PARENT_PATH folder)
  file(RELATIVE_PATH includer ${ROOM} ${file})
  inner_room_of(${includer} here)
  file(STRINGS ${file} lines REGEX "${directive}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "${directive}" found "${line}")
    set(name ${CMAKE_MATCH_2})
    set(beside FALSE)
    set(path ${ROOT}/${name})
    if(CMAKE_MATCH_1 STREQUAL "\"" AND EXISTS ${folder}/${name})
      set(beside TRUE)
      set(path ${folder}/${name})
    endif()
    cmake_path(NORMAL_PATH path)
    cmake_path(IS_PREFIX ROOM ${path} inside)

    if(name MATCHES "^/|\\.\\./" AND NOT (beside AND inside))
      message(SEND_ERROR "${file} includes ${name}, which goes round the walls of its room. Use a "
                         "public header, or an interface that the other room declares.")
    elseif(DOORS AND inside)
      file(RELATIVE_PATH header ${ROOM} ${path})
      inner_room_of(${header} there)
      if(NOT here STREQUAL there AND NOT "${here}:${header}" IN_LIST DOORS)
        message(SEND_ERROR "${file} includes ${name}, which no inner room before its own exports. "
                           "The order and the exports are in ${ROOM}/CMakeLists.txt.")
      endif()
    endif()
  endforeach()
endforeach()
