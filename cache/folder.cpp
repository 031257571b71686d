#include "cache/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <utility>

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxFileBytes = 256 << 20;
constexpr std::string_view kChecksumLabel = " checksum ";

void warnOnce(const std::string& message) {
  static std::atomic_flag warned;
  if (!warned.test_and_set()) fmt::print(stderr, "latjit: warning: {}\n", message);
}

std::string checksum(const fs::path& name, std::string_view contents) {
  return hashOf(name.generic_string() + hashOf(contents));
}

/// Returns 0 or the error number.
int writeNewFile(const fs::path& path, std::string_view bytes) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0664);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(count);
    if (count < 0 && errno != EINTR) error = errno;
  }
  return ::close(file) != 0 && error == 0 ? errno : error;
}

fs::path userCacheFolder() {
  const char* const cacheHome = std::getenv("XDG_CACHE_HOME");
  if (cacheHome != nullptr && cacheHome[0] == '/') return cacheHome;
  const char* home = std::getenv("HOME");
  const passwd* const user = ::getpwuid(::geteuid());
  if ((home == nullptr || home[0] != '/') && user != nullptr) home = user->pw_dir;
  return fs::path(home != nullptr ? home : "/nonexistent") / ".cache";
}

}  // namespace

std::string hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Folder::Folder(fs::path root, std::string variable)
    : root_(std::move(root)), variable_(std::move(variable)) {}

Condition Folder::inspect(const fs::path& name, std::string& contents) const {
  const fs::path path = root_ / name;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  std::ifstream in;
  if (!error) in.open(path, std::ios::binary);
  if (!in.is_open()) return Condition::Absent;
  if (size > kMaxFileBytes) return Condition::Damaged;
  contents.assign(std::istreambuf_iterator<char>(in), {});

  const std::size_t label = contents.rfind(kChecksumLabel);
  const std::size_t lastLine = label == std::string::npos ? label : contents.rfind('\n', label);
  if (lastLine == std::string::npos) return Condition::Damaged;
  const std::string stored = contents.substr(label + kChecksumLabel.size());
  const bool sound = stored == checksum(name, std::string_view(contents).substr(0, label)) + '\n';
  contents.resize(lastLine);
  return sound ? Condition::Sound : Condition::Damaged;
}

std::optional<std::string> Folder::read(const fs::path& name) const {
  std::string contents;
  const Condition condition = inspect(name, contents);
  if (condition == Condition::Sound) return contents;
  if (condition == Condition::Damaged) {
    warnOnce(
        fmt::format("{} is damaged, so it is ignored and made again; `latjit cache verify` "
                    "finds any others",
                    (root_ / name).string()));
  }
  return std::nullopt;
}

bool Folder::write(const fs::path& name, std::string_view contents,
                   std::string_view commentMark) const {
  std::string bytes = fmt::format("{}\n{}", contents, commentMark);
  bytes += fmt::format("{}{}\n", kChecksumLabel, checksum(name, bytes));

  const fs::path path = root_ / name;
  const fs::path partial =
      fmt::format("{}.{}-{:08x}.partial", path.string(), ::getpid(), std::random_device()());
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (!error) error.assign(writeNewFile(partial, bytes), std::generic_category());
  if (!error) fs::rename(partial, path, error);
  if (!error) return true;
  std::error_code ignored;
  fs::remove(partial, ignored);
  warnOnce(
      fmt::format("cannot write to {} ({}), so the next run will repeat this work; set {} to "
                  "a writable folder",
                  root_.string(), error.message(), variable_));
  return false;
}

Folder folderFromEnvironment(const char* variable) {
  const char* const value = std::getenv(variable);
  const bool given = value != nullptr && value[0] != '\0';
  std::error_code ignored;
  const fs::path root = fs::absolute(given ? value : userCacheFolder(), ignored) / "latjit";
  if (!given && fs::create_directories(root, ignored)) {
    fs::permissions(root, fs::perms::owner_all, ignored);
  }
  return {root, variable};
}

}  // namespace latjit::cache
