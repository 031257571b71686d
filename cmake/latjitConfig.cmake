# Gives latjit::latjit. Its headers need nothing but the standard library.
include("${CMAKE_CURRENT_LIST_DIR}/latjitTargets.cmake")
