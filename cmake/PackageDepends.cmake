# Run by cpack: finds the packages that the binaries need. CPack's own search would count the MPI
# modules too, which are opened only under mpirun.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(build ${CPACK_LATJIT_BUILD_FOLDER})
if(NOT EXISTS ${build}/lib/liblatjit_llvm.so)
  message(FATAL_ERROR "This build has no LLVM module, so its package could not compile CPU kernels. "
                      "Install LLVM 19 (Debian: llvm-19-dev) and build again.")
endif()

file(WRITE ${build}/shlibdeps/debian/control "")
execute_process(
  COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0 -l${build}/lib
          ${build}/bin/latjit ${build}/lib/liblatjit.so ${build}/lib/liblatjit_llvm.so
  WORKING_DIRECTORY ${build}/shlibdeps
  OUTPUT_VARIABLE found ERROR_VARIABLE complaint RESULT_VARIABLE status)
if(NOT status EQUAL 0 OR NOT found MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (Debian: dpkg-dev) failed: ${status}\n${complaint}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
