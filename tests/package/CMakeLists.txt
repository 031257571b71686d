if(NOT LATJIT_INSTALL)
  return()
endif()
include(../cli/CommandTest.cmake)

foreach(route install debian fetch)
  latjit_command_test(package_${route} ${route}_test.py)
  set_property(TEST package_${route} APPEND PROPERTY ENVIRONMENT
    CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
  set_tests_properties(package_${route} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/chroma)
endforeach()
# Both write install_manifest.txt.
set_tests_properties(package_install package_debian PROPERTIES RESOURCE_LOCK manifest)
