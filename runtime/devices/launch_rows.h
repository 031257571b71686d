// Notices when a row of launches comes again, with the same kernels and arguments to the byte, and
// gives it to the device as one bundle. A launch is held back only while the row begins like one
// that has a bundle, so a row whose numbers change loses no time.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/devices/device.h"

namespace latjit::detail {

class LaunchRows {
 public:
  explicit LaunchRows(Device& device) : device_(device) {}

  /// The code must outlive this.
  void launch(const Code& code, std::span<const char> arguments, const LaunchShape& shape);
  /// Must come before the device is given any other work.
  void endRow();

 private:
  struct Launch {
    std::uint64_t hash;  // of the row up to here
    const Code* code;
    LaunchShape shape;
    std::vector<char> arguments;

    void issue() const { code->launch(arguments.data(), shape); }
    bool operator==(const Launch&) const = default;
  };
  using Row = std::vector<Launch>;
  struct Bundle {
    std::shared_ptr<const Row> row;
    std::function<void()> run;
  };

  void noteSighting(Row row);

  Device& device_;
  Row row_;
  std::size_t issued_ = 0;  // of its launches
  std::unordered_map<std::uint64_t, int> sightings_;
  std::unordered_map<std::uint64_t, Bundle> bundles_;
  std::unordered_set<std::uint64_t> beginnings_;  // of their rows
};

}  // namespace latjit::detail
