// QIO's partfile and multifile formats, in which each I/O node writes a volume of its own. Every
// volume has a list of its sites, and their part of each field. The first has all else too.
#pragma once

#include <memory>
#include <vector>

#include "lib/io/input_file.h"
#include "runtime/ranks/shared_file.h"

namespace latjit::detail {

/// The volumes, as the bytes of the single file that they stand for.
class JoinedVolumes {
 public:
  /// Null unless the path names a set: NAME.vol0000, or a missing NAME for which that file or
  /// vol0000/NAME exists. Throws if the volumes do not hold each site once.
  static std::shared_ptr<const JoinedVolumes> at(const std::string& path);

  explicit JoinedVolumes(std::vector<std::string> paths);

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> into) const;

 private:
  /// Sites that follow one another both in the lattice and in a volume.
  struct Run {
    std::uint64_t site;
    std::uint64_t place;
    std::uint32_t count;
    std::uint32_t volume;
  };

  /// A stretch of the single file: these bytes, a field's sites, or else a piece of the first
  /// volume.
  struct Stretch {
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    std::string bytes{};
    std::uint64_t siteBytes = 0;
    std::vector<std::uint64_t> offsets{};  // in each volume
  };

  void listSites(const InputFile& file, std::uint64_t offset, std::uint64_t length);
  void requireEachSiteOnce();
  void append(Stretch stretch);

  std::vector<std::string> paths_;
  std::vector<std::uint64_t> counts_;  // of each volume's sites
  std::uint64_t sites_ = 1;
  std::vector<Run> runs_;
  std::vector<Stretch> stretches_;
  std::uint64_t size_ = 0;
};

/// Reads such a set, on each rank by itself.
std::unique_ptr<SharedFile> makeJoinedFile();

}  // namespace latjit::detail
