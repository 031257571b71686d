// Builds gauge files in memory, plainly and without the library, for the readers' tests.
#pragma once

#include <latjit/io/gauge_file.h>

#include <string>
#include <vector>

namespace latjit::test {

using Links = std::array<std::vector<double>, 4>;

struct LimeRecord {
  std::string type, payload;
};

std::string limeFile(const std::vector<LimeRecord>& records);

/// `text` with the first `from`, which must be there, changed to `to`.
std::string replaced(std::string text, const std::string& from, const std::string& to);

struct GaugeBuilder {
  /// Seeded random SU(3) links.
  explicit GaugeBuilder(const GaugeDims& extents = {3, 4, 2, 5});

  std::string payload() const;
  std::string milc() const;
  std::string nersc() const;
  std::string szin(int version = 7) const;
  std::string openQcd() const;
  /// Private file, user file, private record, user record, [ildg-format], data, checksum.
  std::vector<LimeRecord> records(bool ildg) const;
  std::string file(GaugeFormat format) const;

  GaugeDims dims;
  Links links;
  int precision = 32;
  int rows = 3;
  std::endian order = std::endian::big;
};

inline constexpr GaugeFormat kChecksummedFormats[] = {GaugeFormat::Milc, GaugeFormat::Ildg,
                                                      GaugeFormat::Scidac, GaugeFormat::Nersc};

/// Over the planes mu < nu with nu >= firstNu, so 3 gives the temporal plaquette.
double meanPlaquette(const GaugeDims& dims, const Links& links, int firstNu = 1);
double meanLinkTrace(const Links& links);

}  // namespace latjit::test
