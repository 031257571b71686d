latjit_room(io NO_CALL_SITES USES codegen runtime INTERNALS runtime_modules runtime_ranks
  EXCEPT hdf5/module.cpp
  LIBRARIES fmt::fmt OpenMP::OpenMP_CXX LibXml2::LibXml2 yaml-cpp ZLIB::ZLIB)

latjit_interface(io_files HEADERS descriptor.h draft_names.h input_file.h text.h)
latjit_interface(io_formats INTERNALS io_files
  HEADERS byte_order.h gauge/formats.h scidac/frame.h scidac/records.h sites/item_order.h
          sites/site_runs.h)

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
