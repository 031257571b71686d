// What SciDAC input and output share: the stored form of a record's data, and its checksum.
#pragma once

#include <latjit/io/gauge_file.h>
#include <latjit/qdp/scidac_io.h>

#include <span>
#include <string>

#include "../../io/scidac_text.h"

namespace latjit::detail {

inline Word wordOf(const RecordShape& shape) {
  return shape.precision == 'D' ? Word::F64 : shape.precision == 'F' ? Word::F32 : Word::I32;
}

/// With the floating-point words in `precision`, if that is F or D. Booleans are stored as I.
RecordShape shapeOf(const QDP::detail::RecordData& data, char precision = 0);

/// Four 3x3 colour matrix fields in four dimensions.
bool isGaugeField(const QDP::detail::RecordData& data);

/// The fields' one geometry, or for values the default one. Throws for an empty array.
Geometry geometryOf(const QDP::detail::RecordData& data, const std::string& path);

/// Converts between two words of host values, as C++ does.
void convertWords(const void* from, Word fromWord, void* to, Word toWord, std::size_t count);

/// Adds the stored bytes of the sites from `site` on.
void addSites(GaugeChecksum& sums, std::uint64_t site, std::span<const std::byte> stored,
              std::size_t siteBytes);
/// Combines the sums of each rank's sites. Collective.
GaugeChecksum combineRanks(const GaugeChecksum& own, const Geometry& geometry);

/// The first records of a file.
struct ScidacStart {
  std::vector<int> extents;  ///< Empty if they are not stated.
  std::string userText;
  std::uint64_t size = 0;
};

/// Collective.
ScidacStart readScidacStart(const std::string& path);
void checkLattice(const std::string& path, const std::vector<int>& stated,
                  const Geometry& geometry);

}  // namespace latjit::detail
