#include "runtime/devices/launch_rows.h"

#include <xxhash.h>

#include <utility>

#include "runtime/profile/profile.h"

namespace latjit::detail {
namespace {

/// An idle device waits while a row is collected.
constexpr std::size_t kLongestRow = 32;
/// A bundle costs about as much to make as its row does to launch five times.
constexpr int kSightingsForBundle = 3;
constexpr std::size_t kMostSightedRows = 1 << 14;
constexpr std::size_t kMostBundles = 512;

}  // namespace

void LaunchRows::launch(const Code& code, std::span<const char> arguments,
                        const LaunchShape& shape) {
  const std::uint64_t before = row_.empty() ? 0 : row_.back().hash;
  const std::uint64_t hash = XXH3_64bits_withSeed(arguments.data(), arguments.size(),
                                                  before ^ reinterpret_cast<std::uintptr_t>(&code));
  row_.push_back({hash, &code, shape, {arguments.begin(), arguments.end()}});
  if (issued_ != 0 || !beginnings_.contains(hash)) {
    while (issued_ < row_.size()) row_[issued_++].issue();
  }
  if (row_.size() == kLongestRow) endRow();
}

void LaunchRows::endRow() {
  if (row_.empty()) return;
  Row row = std::exchange(row_, {});
  const std::size_t issued = std::exchange(issued_, 0);
  const auto known = bundles_.find(row.back().hash);
  if (issued == 0 && known != bundles_.end() && *known->second.row == row) {
    ++counters().bundledReplays;
    return known->second.run();
  }
  for (const Launch& launch : std::span(row).subspan(issued)) launch.issue();
  if (row.size() >= kLeastBundledLaunches && known == bundles_.end()) noteSighting(std::move(row));
}

void LaunchRows::noteSighting(Row row) {
  if (sightings_.size() == kMostSightedRows) sightings_.clear();
  const std::uint64_t hash = row.back().hash;
  if (++sightings_[hash] < kSightingsForBundle) return;
  sightings_.erase(hash);
  if (bundles_.size() == kMostBundles) {
    bundles_.clear();
    beginnings_.clear();
  }
  const auto kept = std::make_shared<const Row>(std::move(row));
  const auto issueAll = [kept] {
    for (const Launch& launch : *kept) launch.issue();
  };
  bundles_.emplace(hash, Bundle{kept, device_.bundle(issueAll)});
  for (const Launch& launch : *kept) beginnings_.insert(launch.hash);
}

}  // namespace latjit::detail
