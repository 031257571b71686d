#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/io/site_file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "lib/io/draft.h"
#include "lib/io/input_file.h"
#include "lib/io/scidac/volumes.h"
#include "lib/io/sites/item_order.h"
#include "runtime/ranks/communicator.h"

namespace latjit {

std::vector<detail::SiteRange> detail::rangesInLattice(const SiteBox& box, SiteRange local) {
  std::vector<SiteRange> ranges;
  const std::uint64_t row = box.extents[0];
  while (local.count > 0) {
    SiteRange next{0, std::min(local.count, row - local.first % row)};
    std::uint64_t rest = local.first;
    std::uint64_t stride = 1;
    for (std::size_t mu = 0; mu < box.lattice.size(); ++mu) {
      next.first += stride * (box.origin[mu] + rest % box.extents[mu]);
      rest /= box.extents[mu];
      stride *= box.lattice[mu];
    }
    if (!ranges.empty() && ranges.back().first + ranges.back().count == next.first) {
      ranges.back().count += next.count;
    } else {
      ranges.push_back(next);
    }
    local = {local.first + next.count, local.count - next.count};
  }
  return ranges;
}

namespace detail {

void requireOnEveryRank(const std::string& path, const std::string& stored,
                        const Geometry& geometry) {
  constexpr std::size_t kComparedBytes = 4096;
  Communicator& ranks = ranksSharing(geometry);
  if (ranks.size == 1) return;
  const auto look = [&] {
    const InputFile file(stored);
    return std::to_string(file.size()) + file.start(kComparedBytes);
  };
  const std::string onFirstRank = fromFirst(ranks, look);
  together(ranks, [&] {
    std::string fault = "sees another file under this name than the first rank does";
    try {
      if (look() == onFirstRank) return;
    } catch (const Error&) {
      fault = stored == path ? "cannot read the file" : "cannot see what is written to its folder";
    }
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    failInFile(path, fmt::format("rank {} on {} {}; use a file system that every node sees",
                                 ranks.rank, host.data(), fault));
  });
}

/// A file that the ranks of a geometry have open. Its errors are thrown on all of them.
class OpenFile {
 public:
  /// Messages name `path`; the bytes are in `stored`.
  OpenFile(std::string path, const std::string& stored, const Geometry& geometry, FileAccess access)
      : path_(std::move(path)),
        geometry_(geometry),
        ranks_(detail::ranksSharing(geometry)),
        access_(access),
        file_(ranks_.makeFile()) {
    // MPI_File_open hangs if it fails on some ranks only.
    requireOnEveryRank(path_, stored, geometry);
    if (access == FileAccess::Read && InputFile(stored).isJoined()) {
      file_ = makeJoinedFile();
    } else if (ranks_.size > 1) {
      agree(makePosixFile()->open(stored, access));
    }
    agree(file_->open(stored, access));
    open_ = true;
  }

  /// Every box has the same volume, so all ranks make equally many calls.
  void transferSites(std::uint64_t offset, const SiteRecords& records, const SiteVisitor& visit) {
    const detail::SiteBox box{geometry_.extents(), geometry_.localExtents(),
                              geometry_.localOrigin()};
    const std::size_t siteBytes = records.siteBytes;
    const std::uint64_t sites = geometry_.localVolume();
    const std::uint64_t pieceSites = std::clamp<std::uint64_t>(
        std::min(records.pieceBytes, detail::kPieceBytes) / siteBytes, 1, sites);
    std::vector<std::byte> buffer(pieceSites * siteBytes);
    for (std::uint64_t first = 0; first < sites; first += pieceSites) {
      std::vector<SiteRun> runs;
      std::vector<detail::FileRange> places;
      std::uint64_t done = 0;
      for (const auto [site, count] :
           rangesInLattice(box, {first, std::min(pieceSites, sites - first)})) {
        runs.push_back({site, first + done, {&buffer[done * siteBytes], count * siteBytes}});
        places.push_back({offset + site * siteBytes, count * siteBytes});
        done += count;
      }
      const auto visitAll = [&] { std::ranges::for_each(runs, std::cref(visit)); };
      if (access_ == FileAccess::Write) attempt(visitAll);
      agree(file_->transfer(places, buffer.data()));
      if (access_ == FileAccess::Read) attempt(visitAll);
    }
  }

  void writeOnFirst(std::uint64_t offset, std::string_view bytes) {
    agree(ranks_.rank == 0 ? file_->writeAlone(offset, bytes) : "");
  }

  void close() {
    open_ = false;
    agree(file_->close());
  }

 private:
  /// After a failure that all ranks know of, they can close the file together.
  void attempt(const std::function<void()>& work) {
    try {
      together(ranks_, work);
    } catch (...) {
      if (std::exchange(open_, false)) file_->close();
      throw;
    }
  }

  void agree(const std::string& fault) {
    attempt([&] {
      if (fault.empty()) return;
      detail::failInFile(path_, fmt::format("cannot {} the file: {}; check the file system{}",
                                            access_ == FileAccess::Read ? "read" : "write", fault,
                                            ranks_.size > 1 ? ", which every node must see" : ""));
    });
  }

  std::string path_;
  Geometry geometry_;
  Communicator& ranks_;
  FileAccess access_;
  std::unique_ptr<detail::SharedFile> file_;
  bool open_ = false;
};

std::uint64_t totalBytes(const std::string& path, const Geometry& geometry,
                         const SiteRecords& records) {
  constexpr std::uint64_t kMaxFileBytes = std::uint64_t{1} << 62;
  const std::uint64_t most =
      std::min<std::uint64_t>(detail::kPieceBytes, kMaxFileBytes / geometry.volume());
  if (records.siteBytes == 0 || records.siteBytes > most) {
    detail::failInFile(path, fmt::format("records of {} bytes a site were asked for: give 1 to {}",
                                         records.siteBytes, most));
  }
  return records.siteBytes * geometry.volume();
}

}  // namespace detail

using detail::Communicator;
using detail::FileAccess;
using detail::OpenFile;
using detail::totalBytes;

void readSiteRecords(const std::string& path, std::uint64_t offset, const Geometry& geometry,
                     const SiteRecords& records, const SiteVisitor& take) {
  const std::uint64_t bytes = totalBytes(path, geometry, records);
  // A collective read need not notice the end of the file.
  onFirst(detail::ranksSharing(geometry),
          [&] { detail::InputFile(path).require(offset, bytes, "site data"); });
  OpenFile file(path, path, geometry, FileAccess::Read);
  file.transferSites(offset, records, take);
  file.close();
}

struct SiteFileWriter::State {
  std::string path;
  Geometry geometry;
  Communicator& ranks;
  std::optional<detail::Draft> draft{};  // on the first rank
  std::optional<OpenFile> file{};
  std::uint64_t size = 0;

  /// Adds `bytes` to the file by `write(file, offset)`. A failure closes the file, so that one with
  /// a gap can never be committed.
  template <class Write>
  void extend(std::uint64_t bytes, const Write& write) {
    if (!file) detail::failInFile(path, "its writer has failed or finished: make a new one");
    try {
      // A collective write need not notice a full disk.
      onFirst(ranks, [&] { draft->reserve(size, bytes); });
      write(*file, size);
    } catch (...) {
      file.reset();
      throw;
    }
    size += bytes;
  }
};

SiteFileWriter::SiteFileWriter(const std::string& path, const Geometry& geometry)
    : state_(new State{path, geometry, detail::ranksSharing(geometry)}) {
  const std::string stored =
      fromFirst(state_->ranks, [&] { return state_->draft.emplace(path).name(); });
  state_->file.emplace(path, stored, geometry, FileAccess::Write);
}

SiteFileWriter::~SiteFileWriter() = default;

void SiteFileWriter::append(std::string_view bytes) {
  std::uint64_t count = bytes.size();
  detail::ranksSharing(state_->geometry).broadcast(&count, sizeof count, 0);
  state_->extend(count, [&](OpenFile& file, std::uint64_t at) { file.writeOnFirst(at, bytes); });
}

void SiteFileWriter::appendSites(const SiteRecords& records, const SiteVisitor& fill) {
  state_->extend(totalBytes(state_->path, state_->geometry, records),
                 [&](OpenFile& file, std::uint64_t at) { file.transferSites(at, records, fill); });
}

void SiteFileWriter::replaceStart(std::string_view bytes) {
  state_->extend(0, [&](OpenFile& file, std::uint64_t /*at*/) { file.writeOnFirst(0, bytes); });
}

void SiteFileWriter::commit() {
  state_->extend(0, [](OpenFile& file, std::uint64_t /*at*/) { file.close(); });
  state_->file.reset();
  onFirst(state_->ranks, [&] { state_->draft->commit(); });
}

}  // namespace latjit
