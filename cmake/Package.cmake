# The Debian package that `cpack` makes in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The latjit authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A C++ library in QDP++'s notation whose statements become CPU and GPU kernels,
its headers, and the latjit command, which runs Chroma's input files.")

set(launchers "")
if(TARGET latjit_openmpi)
  list(APPEND launchers openmpi-bin)
endif()
if(TARGET latjit_mpich)
  list(APPEND launchers mpich)
endif()
list(JOIN launchers " | " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

set(CPACK_LATJIT_BUILD_FOLDER ${PROJECT_BINARY_DIR})
get_target_property(CPACK_LATJIT_SOVERSION latjit SOVERSION)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageDepends.cmake)
include(CPack)
