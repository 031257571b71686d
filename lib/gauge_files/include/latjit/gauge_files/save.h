// Gauge fields as files, which Chroma and loadGaugeField read. A file is the same on any grid, and
// appears whole or not at all. Links that are not finite are an Error. An open boundary is kept,
// as links of 0, and a form that would lose it is an Error.
#pragma once

#include <latjit/gauge/links.h>
#include <latjit/io/parallel.h>

#include <string>

namespace latjit {

/// Returns the file's header. Two rows can only store links that are within 1e-4 of SU(3). Other
/// groups have only ILDG and SciDAC files.
GaugeHeader saveGaugeField(const std::string& path, const AnyGaugeField& links,
                           const GaugeForm& form);

/// A file that is both SciDAC and ILDG, with reals of 64 or 32 bits.
void saveGaugeField(const std::string& path, const AnyGaugeField& links, int precision = 64);

}  // namespace latjit
