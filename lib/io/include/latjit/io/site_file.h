// Files that hold a record of fixed size for each site of a lattice, x fastest. Each rank moves
// only its own box, in bounded pieces: with MPI-IO if the geometry is split, else with plain POSIX
// calls.
//
// All calls are collective over the ranks that share the geometry. A failure on any of them, in a
// callback too, is the same Error on all. Callbacks must not communicate.
#pragma once

#include <latjit/geometry.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace latjit {

struct SiteRecords {
  std::size_t siteBytes = 0;
  /// What a rank holds of the file at once. At least one site is taken, and at most 1 GiB.
  std::size_t pieceBytes = std::size_t{16} << 20;
};

/// Sites that follow one another both in the file and in this rank's box.
struct SiteRun {
  std::uint64_t site = 0;   ///< The place of the first in the whole lattice,
  std::uint64_t local = 0;  ///< and in the box, as importField and exportField count.
  std::span<std::byte> bytes;
};

using SiteVisitor = std::function<void(const SiteRun&)>;

/// Hands `take` the bytes of this rank's sites, in order. The lattice's first is at `offset`.
void readSiteRecords(const std::string& path, std::uint64_t offset, const Geometry& geometry,
                     const SiteRecords& records, const SiteVisitor& take);

/// Builds a file from front to back. Nothing at `path` changes until `commit`.
class SiteFileWriter {
 public:
  SiteFileWriter(const std::string& path, const Geometry& geometry);
  ~SiteFileWriter();

  /// Only the first rank's bytes count.
  void append(std::string_view bytes);
  /// `fill` provides the bytes of this rank's sites, in order.
  void appendSites(const SiteRecords& records, const SiteVisitor& fill);
  /// Writes over the first bytes, for a header that holds a checksum of what follows.
  void replaceStart(std::string_view bytes);
  /// Replaces the file in one step, as writeWholeFile does. It is the last call.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace latjit
