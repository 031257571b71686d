# Run by cpack: finds the packages that the binaries need. CPack's own search would count the MPI
# and HDF5 modules too, which are opened only on demand.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(build ${CPACK_LATJIT_BUILD_FOLDER})
if(NOT EXISTS ${build}/lib/liblatjit_llvm.so)
  message(FATAL_ERROR "This build has no LLVM module, so its package could not compile CPU kernels. "
                      "Install LLVM 19 (Debian: llvm-19-dev) and build again.")
endif()

set(work ${build}/shlibdeps)
file(WRITE ${work}/debian/control "")
file(WRITE ${work}/debian/shlibs.local "liblatjit ${CPACK_LATJIT_SOVERSION} latjit\n")
# The module's rpath leads to a link that llvm-19-dev owns, which would hide the library's package.
file(COPY_FILE ${build}/lib/liblatjit_llvm.so ${work}/liblatjit_llvm.so)
file(RPATH_REMOVE FILE ${work}/liblatjit_llvm.so)
execute_process(
  COMMAND dpkg-shlibdeps -O -xlatjit --warnings=0 -l${build}/lib
          ${build}/bin/latjit ${build}/lib/liblatjit.so liblatjit_llvm.so
  WORKING_DIRECTORY ${work}
  OUTPUT_VARIABLE found ERROR_VARIABLE complaint RESULT_VARIABLE status)
if(NOT status EQUAL 0 OR NOT found MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (Debian: dpkg-dev) failed: ${status}\n${complaint}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
