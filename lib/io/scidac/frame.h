// The bytes that surround the data in a SciDAC file. They hold no date, so that equal fields give
// equal files.
#pragma once

#include <latjit/io/gauge_file.h>

#include <string>
#include <vector>

namespace latjit::detail {

/// The entries of a private record that decide how the data is read.
struct RecordShape {
  bool onLattice = true;
  char precision = 'D';  ///< F, D, I, or U for plain bytes.
  std::int64_t memberBytes = 0;
  std::int64_t count = 0;

  std::size_t siteBytes() const { return memberBytes * count; }
  int wordBytes() const { return precision == 'U' ? 1 : precision == 'D' ? 8 : 4; }
};

struct ScidacRecord {
  RecordShape shape;
  std::string datatype;
  int colours = 1;
  int spins = 1;
  std::string userXml{};
  bool ildg = false;          ///< For a gauge field: it is described as ILDG too,
  std::string logicalName{};  ///< with this name, or a placeholder if it is empty.
  std::vector<int> lower{};   ///< The corners of a box, inclusive, if it holds only those sites.
  std::vector<int> upper{};
};

/// The two records that start a file.
std::string scidacFileStart(const std::vector<int>& extents, const std::string& userXml);
/// All that precedes a record's data.
std::string scidacRecordStart(const std::vector<int>& extents, const ScidacRecord& record);
/// The padding after that many bytes of data, and the checksum.
std::string scidacRecordEnd(std::uint64_t dataBytes, const GaugeChecksum& sums);

/// The share of whole sites, from `firstSite` on, in the checksum. Shares combine by XOR.
GaugeChecksum scidacSums(std::span<const std::byte> stored, std::uint64_t firstSite,
                         std::size_t siteBytes);

}  // namespace latjit::detail
