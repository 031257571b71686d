latjit_room(io INTERNAL
  SOURCES
    gauge_file.cpp gauge_header.cpp gauge_lime.cpp gauge_milc.cpp gauge_nersc.cpp gauge_sites.cpp
    input_file.cpp output_file.cpp parallel.cpp scidac_text.cpp site_file.cpp text.cpp
    xml_document.cpp xml_element.cpp xml_encoding.cpp xml_writer.cpp
  USES codegen runtime
  LIBRARIES fmt::fmt pugixml::pugixml ZLIB::ZLIB)
