if(NOT LATJIT_INSTALL)
  return()
endif()

latjit_command_test(package_install install_test.py)
latjit_command_test(package_debian debian_test.py)
latjit_command_test(package_fetch fetch_test.py CORES 2)
latjit_command_test(package_wheel wheel_test.py CORES 2)
foreach(route install debian fetch wheel)
  set_property(TEST package_${route} APPEND PROPERTY ENVIRONMENT
    CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
# Both write install_manifest.txt.
set_tests_properties(package_install package_debian PROPERTIES RESOURCE_LOCK manifest)
