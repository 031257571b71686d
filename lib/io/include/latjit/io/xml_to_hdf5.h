// Results in Chroma's XML layout, as HDF5 arrays.
#pragma once

#include <latjit/io/hdf5_file.h>
#include <latjit/io/xml_writer.h>

#include <functional>
#include <string>
#include <string_view>

namespace latjit {

/// Copies what an element holds into `group`, but for the tags that `skips` names.
/// - Numbers, and <re> with <im>, become arrays of 64-bit reals; other text becomes an attribute.
/// - <elem>s that hold only numbers, all in one layout, are stacked along a new first index.
/// - Other <elem>s become the groups 0, 1, ...; a repeated tag gets the suffixes _1, _2, ...
void copyToHdf5(const ResultNode& element, Hdf5Writer& file, const std::string& group,
                const std::function<bool(std::string_view tag)>& skips);

/// The same for the root element of a document.
void copyXmlToHdf5(std::string_view xml, Hdf5Writer& file, const std::string& group,
                   const std::function<bool(std::string_view tag)>& skips);

}  // namespace latjit
