file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "hdf5/module.cpp$")
latjit_room(io INTERNAL SOURCES ${sources}
  USES codegen runtime
  LIBRARIES fmt::fmt OpenMP::OpenMP_CXX LibXml2::LibXml2 yaml-cpp ZLIB::ZLIB)

# HDF5 lives in a module of its own, opened only when such a file is used.
find_package(HDF5 QUIET COMPONENTS C)
if(HDF5_FOUND)
  add_library(latjit_hdf5 MODULE hdf5/module.cpp)
  target_include_directories(latjit_hdf5 PRIVATE include)
  target_include_directories(latjit_hdf5 SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
  target_link_libraries(latjit_hdf5 PRIVATE ${HDF5_C_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY LATJIT_MODULES latjit_hdf5)
else()
  message(STATUS "HDF5 was not found (Debian: libhdf5-dev), so this build cannot use such files")
endif()
