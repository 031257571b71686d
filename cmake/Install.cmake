# What `cmake --install` lays out. Every path in it is relative, so the prefix may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_property(modules GLOBAL PROPERTY LATJIT_MODULES)
get_property(includes GLOBAL PROPERTY LATJIT_INCLUDES)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/latjit)
# Headers under other projects' names, such as qdp.h, must not replace those projects' own.
set(compat_folder ${CMAKE_INSTALL_INCLUDEDIR}/latjit/compat)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET latjit_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${lib_from_bin})
set_target_properties(latjit latjit_command ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# To make room for another rpath, CMake would add empty entries, which mean the working folder.
set_target_properties(latjit ${modules} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
if(lib_from_bin STREQUAL "../lib")
  set_target_properties(latjit_command PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endif()

install(TARGETS latjit EXPORT latjit
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${compat_folder})
# The library opens the modules from its own folder.
install(TARGETS latjit_command ${modules} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY DESTINATION ${compat_folder})
foreach(folder ${includes})
  file(GLOB entries CONFIGURE_DEPENDS ${folder}/*)
  foreach(entry ${entries})
    if(entry STREQUAL "${folder}/latjit")
      install(DIRECTORY ${entry} TYPE INCLUDE)
    elseif(IS_DIRECTORY ${entry})
      install(DIRECTORY ${entry} DESTINATION ${compat_folder})
    else()
      install(FILES ${entry} DESTINATION ${compat_folder})
    endif()
  endforeach()
endforeach()
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

install(EXPORT latjit NAMESPACE latjit:: FILE latjitTargets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(latjitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/latjitConfig.cmake ${PROJECT_BINARY_DIR}/latjitConfigVersion.cmake
  DESTINATION ${config_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/latjit.pc.in latjit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/latjit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# latjit as a QDP++, in prefixes of their own, which no search finds unless a user names one.
# Chroma names a destructor with template arguments, which in C++20 GCC refuses before version 14.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  set(qdpxx_compiler clang++-19)
else()
  set(qdpxx_compiler ${CMAKE_CXX_COMPILER})
endif()
set(LATJIT_QDPXX_COMPILER ${qdpxx_compiler} CACHE STRING "What qdp++-config --cxx answers")
set(precisions single double)
set(widths 32 64)
foreach(precision bits IN ZIP_LISTS precisions widths)
  set(folder latjit/qdpxx-${precision})
  configure_file(cmake/qdp++-config.in ${folder}/bin/qdp++-config @ONLY)
  configure_file(cmake/QDPXXConfig.cmake.in ${folder}/lib/cmake/QDPXX/QDPXXConfig.cmake @ONLY)
  write_basic_package_version_file(${folder}/lib/cmake/QDPXX/QDPXXConfigVersion.cmake
    VERSION 1.46.0 COMPATIBILITY SameMajorVersion)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR}/latjit
    USE_SOURCE_PERMISSIONS)
endforeach()
