// A new file beside a destination, which is removed unless it takes the destination's place.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lib/io/descriptor.h"

namespace latjit::detail {

/// Where output to a path goes.
struct Destination {
  std::filesystem::path file;     ///< After following symbolic links.
  std::optional<int> descriptor;  ///< One that this process has open.
  bool isStream = false;          ///< A device or a pipe, which must not be replaced.
  std::optional<mode_t> oldPermissions;

  std::filesystem::path folder() const { return file.has_parent_path() ? file.parent_path() : "."; }
};

class Draft {
 public:
  /// Throws unless `path` is, or can become, a regular file.
  explicit Draft(std::string path);
  ~Draft();

  std::string name() const { return name_; }
  /// Claims space on the disk, where the file system can do that.
  void reserve(std::uint64_t offset, std::uint64_t bytes);
  /// Writes `contents` at the start, syncs and renames.
  void commit(std::string_view contents = {});
  /// For a draft that is complete and synced; see keepFile.
  void commitBesideOthers(const std::function<bool()>& mayReplace);

 private:
  int create();
  void takePlace();
  void tidyFolder() const;

  std::string path_;
  Destination to_;
  std::filesystem::path name_;
  Descriptor file_;
};

}  // namespace latjit::detail
