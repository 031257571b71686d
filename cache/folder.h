// A folder of immutable, checksummed files that many processes may fill at once.
//
// A file is written under a name of its own and then renamed, so readers never see part of one, and
// no lock is taken. Nothing here is fatal: a damaged file reads as absent, and a failed write is
// dropped, each with one warning for the whole run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace latjit::cache {

/// 32 hexadecimal digits.
std::string hashOf(std::string_view bytes);

enum class Condition : std::uint8_t { Sound, Absent, Damaged };

class Folder {
 public:
  /// `variable` is the environment variable that moves the folder, for messages.
  Folder(std::filesystem::path root, std::string variable);

  const std::filesystem::path& root() const { return root_; }

  std::optional<std::string> read(const std::filesystem::path& name) const;
  /// As `read`, without the warning.
  Condition inspect(const std::filesystem::path& name, std::string& contents) const;
  /// Appends a last line with a checksum of name and contents, as a comment that starts with
  /// `commentMark`. Returns whether the file is now in place.
  bool write(const std::filesystem::path& name, std::string_view contents,
             std::string_view commentMark = "#") const;

 private:
  std::filesystem::path root_;
  std::string variable_;
};

/// $`variable`/latjit, or else latjit in the user's cache folder.
Folder folderFromEnvironment(const char* variable);

}  // namespace latjit::cache
