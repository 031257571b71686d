// A folder of immutable, checksummed files that many processes may fill at once.
//
// A file is written under a name of its own and then renamed, so readers never see part of one, and
// no lock is taken. A damaged file reads as absent, and a failed write is dropped, with one warning
// for the whole run. The only error is code in a place where strangers could change it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace latjit::cache {

/// 32 hexadecimal digits.
std::string hashOf(std::string_view bytes);

/// Prints the first warning of the run, and no later one.
void warnOnce(const std::string& message);
/// For a process whose warnings would repeat another's.
void silenceWarnings();

/// With its missing folders. Fails if it exists.
std::error_code createEmptyFile(const std::filesystem::path& path);

/// Ends the name of a file that is still being written, or whose writer was killed.
inline constexpr std::string_view kPartialExtension = ".partial";

enum class Condition : std::uint8_t { Sound, Absent, Damaged };
/// Code is refused where any user can write, unless LATJIT_TRUST_CACHE=on.
enum class Holding : std::uint8_t { Code, Data };
enum class Sharing : std::uint8_t { ByUmask, Private };

class Folder {
 public:
  /// The folder `base`/latjit. It is private whatever `sharing` says if `base` is open to all, as
  /// /tmp is. `variable` is the environment variable that moves it, for messages.
  Folder(const std::filesystem::path& base, std::string variable, Holding holding, Sharing sharing);

  const std::filesystem::path& root() const { return root_; }

  std::optional<std::string> read(const std::filesystem::path& name) const;
  /// As `read`, without the warning.
  Condition inspect(const std::filesystem::path& name, std::string& contents) const;

  /// Adds a checksum of name and contents: as a last comment, or to a .json file, which must be an
  /// indented object, as a last member. Returns whether the file is now in place.
  bool write(const std::filesystem::path& name, std::string_view contents) const;
  /// As `write`, without the warning.
  std::error_code tryWrite(const std::filesystem::path& name, std::string_view contents) const;

  /// The sound ones among these files, as far as they fit in `maxBytes`.
  std::string bundle(const std::vector<std::filesystem::path>& names, std::size_t maxBytes) const;
  /// From now on `read` gives the files of another process's bundle, and does not look for them.
  void keepInMemory(std::string_view bundle) const;
  /// Nor for any others.
  void readOnlyFromMemory() const { onlyMemory_ = true; }

 private:
  void refuseIfExposed(const std::filesystem::path& path) const;
  [[noreturn]] void refuse(const std::string& finding) const;

  std::filesystem::path root_;
  std::string variable_;
  bool guarded_;
  mutable std::map<std::string, std::string> memory_;
  mutable bool onlyMemory_ = false;
};

/// $XDG_CACHE_HOME, or else ~/.cache.
std::filesystem::path userCacheFolder();

/// $`variable`/latjit, or else a private latjit in the user's cache folder.
Folder folderFromEnvironment(const char* variable, Holding holding);

}  // namespace latjit::cache
