// SciDAC files of any records, on host bytes. The first rank moves the text and the global values,
// and every rank its own sites. All calls are collective. Words are in the host's byte order.
#pragma once

#include <latjit/io/site_file.h>

#include <functional>
#include <optional>

#include "lib/io/scidac/frame.h"

namespace latjit::detail {

/// For each member of a record's sites, its words on all sites of this rank's box.
using RecordMembers = std::vector<std::vector<char>>;

/// The first records of a file.
struct ScidacStart {
  std::vector<int> extents;  ///< Empty if they are not stated.
  std::string userText;
  std::uint64_t size = 0;
};

ScidacStart readScidacStart(const std::string& path);
/// Throws if `stated` is neither empty nor the geometry's extents.
void checkScidacLattice(const std::string& path, const std::vector<int>& stated,
                        const Geometry& geometry);

/// The next record at or after a position in a file.
class StoredRecord {
 public:
  StoredRecord(std::string path, std::uint64_t position);

  /// Absent in a file that is only ILDG.
  const std::optional<RecordShape>& shape() const { return place_.shape; }
  const std::string& userText() const { return userText_; }
  std::uint64_t dataBytes() const { return place_.length; }
  bool hasChecksum() const { return place_.checksum.has_value(); }
  /// Whether it holds only the sites between two corners.
  bool isBox() const { return !lower_.empty(); }
  /// Where the next record may start.
  std::uint64_t end() const { return place_.end; }

  // Each throws unless the record has the wanted shape, and its checksum is right or absent.
  std::string readValues(const RecordShape& wanted) const;
  RecordMembers readMembers(const RecordShape& wanted, const Geometry& geometry) const;
  /// Gives `take` the words of each of this rank's sites in the box, and its place among all of
  /// this rank's. Each rank holds all of the box for a moment.
  void readBox(const RecordShape& wanted, const Geometry& geometry,
               const std::function<void(std::int64_t, const char*)>& take) const;

 private:
  struct Place {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::uint64_t end = 0;
    std::optional<RecordShape> shape{};
    std::optional<GaugeChecksum> checksum{};
  };

  void checkShape(const RecordShape& wanted, std::uint64_t sites) const;
  void verify(const GaugeChecksum& sums) const;

  std::string path_;
  Place place_;
  std::string userText_;
  std::vector<int> lower_;
  std::vector<int> upper_;
};

/// Nothing at `path` changes until `commit`.
class ScidacWriter {
 public:
  ScidacWriter(const std::string& path, const Geometry& geometry)
      : path_(path), geometry_(geometry), file_(path, geometry) {}

  // One of these comes first.
  void startNewFile(const std::string& userXml);
  /// The old file's records must be complete.
  void copyOldFile();

  void appendValues(const ScidacRecord& record, std::string words);
  void appendMembers(const ScidacRecord& record, RecordMembers members);
  /// For a record with corners. Each rank holds all of that box for a moment.
  void appendBox(const ScidacRecord& record, RecordMembers members);
  /// Throws if another job has added to the old file since it was copied.
  void commit();

 private:
  std::string path_;
  Geometry geometry_;
  SiteFileWriter file_;
  std::optional<std::uint64_t> copiedBytes_;
};

}  // namespace latjit::detail
