// Gauge fields as files that are both SciDAC and ILDG, which Chroma and loadGaugeField read.
#pragma once

#include <latjit/dsl.h>

#include <string>

namespace latjit {

/// Stores reals of 64 or 32 bits. Each rank writes its own sites; the file is the same on any grid,
/// and appears whole or not at all. Links that are not finite are an Error.
void saveGaugeField(const std::string& path, const GaugeField& links, int precision = 64);

}  // namespace latjit
