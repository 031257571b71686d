latjit_room(io INTERNAL
  SOURCES
    gauge/file.cpp gauge/header.cpp gauge/lime.cpp gauge/milc.cpp gauge/nersc.cpp gauge/openqcd.cpp
    gauge/reordered.cpp gauge/sites.cpp gauge/szin.cpp gauge/writer.cpp
    input_file.cpp item_order.cpp output_file.cpp parallel.cpp quark_file.cpp scidac_text.cpp
    site_file.cpp suggestion.cpp text.cpp
    xml_document.cpp xml_element.cpp xml_encoding.cpp xml_writer.cpp
    pdf/coupling.cpp pdf/grid.cpp pdf/metadata.cpp
    hdf5/file.cpp hdf5/from_xml.cpp
  USES codegen runtime
  LIBRARIES fmt::fmt OpenMP::OpenMP_CXX pugixml::pugixml ZLIB::ZLIB)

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
