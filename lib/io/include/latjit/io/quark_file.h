// Files of quark fields, on host data. Every call is collective. QDPFileWriter and QDPFileReader
// (<latjit/qdp/scidac_io.h>) move the fields of SciDAC files.
#pragma once

#include <latjit/io/parallel.h>

namespace latjit {

/// What a SciDAC file says of its first record.
struct ScidacSummary {
  std::uint64_t siteReals = 0;  ///< 0 unless it is a field of reals.
  std::string recordText;       ///< The user's, which need not be XML.
};

/// Checks that the file is of this lattice, and that the record is all there.
ScidacSummary shareScidacSummary(const std::string& path, const GaugeDims& lattice);

// A SZIN propagator has no header but kappa, so only its size tells its precision. On the host a
// site has 288 reals: sink spin slowest, then source spin, sink colour and source colour.

/// 32 or 64.
int szinPropagatorPrecision(const std::string& path, const GaugeDims& lattice);
std::vector<double> readSzinPropagatorBox(const std::string& path, const Geometry& geometry);
void writeSzinPropagatorBox(const std::string& path, const Geometry& geometry,
                            const std::vector<double>& reals, int precision,
                            const std::optional<SliceWindow>& window = {});

}  // namespace latjit
