// Input and output for a job of several ranks. Every call is collective, and fails alike on all.
#pragma once

#include <latjit/geometry.h>
#include <latjit/io/gauge_file.h>
#include <latjit/io/xml_element.h>

namespace latjit {

/// XmlElement::readFile, with only the first rank opening the file.
XmlElement shareXmlFile(const std::string& path);
/// Likewise for readGaugeHeader.
GaugeHeader shareGaugeHeader(const std::string& path, const std::optional<GaugeDims>& lattice = {});

/// As readGaugeLinks, but gives only this rank's box. The checks cover the whole file.
GaugeLinks<double> readGaugeBox(const GaugeHeader& header, const Geometry& geometry);

/// Writes the boxes of all ranks as one file that is both SciDAC and ILDG, with reals of 32 or 64
/// bits, whole or not at all. Its bytes do not depend on the grid.
void writeGaugeBox(const std::string& path, const Geometry& geometry,
                   const std::array<std::vector<double>, 4>& links, int precision);

}  // namespace latjit
