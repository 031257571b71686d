#include "cache/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/error.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <utility>

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxFileBytes = 256 << 20;
constexpr std::size_t kHashDigits = 32;
constexpr mode_t kPrivateFolderMode = 0700;
constexpr mode_t kFolderMode = 0775;
constexpr mode_t kFileMode = 0664;

std::atomic_flag warned;

/// How a file carries its checksum, so that it stays valid in its own language.
struct Seal {
  std::string_view opening;
  std::string_view closing = "\n";
  std::string_view replaces = "";  // the end of the contents, which `closing` repeats
};

Seal sealOf(const fs::path& name) {
  if (name.extension() == ".json") return {",\n \"checksum\": \"", "\"\n}\n", "\n}"};
  if (name.extension() == ".cu") return {"\n// checksum "};
  return {name.extension() == ".ll" ? "\n; checksum " : "\n# checksum "};
}

std::string sealed(const fs::path& name, std::string_view contents) {
  const Seal seal = sealOf(name);
  return fmt::format("{}{}{}{}", contents.substr(0, contents.size() - seal.replaces.size()),
                     seal.opening, hashOf(name.generic_string() + hashOf(contents)), seal.closing);
}

/// Returns 0 or the error number.
int writeNewFile(const fs::path& path, std::string_view bytes) {
  rlimit limit{};  // writing past it would end the process with SIGXFSZ
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) return EFBIG;
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kFileMode);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(count);
    if (count < 0 && errno != EINTR) error = errno;
  }
  return ::close(file) != 0 && error == 0 ? errno : error;
}

/// With its missing parents. Returns 0 or the error number.
int makeFolder(const fs::path& path, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return 0;
  if (errno != ENOENT || path == path.parent_path()) return errno;
  if (const int error = makeFolder(path.parent_path(), mode)) return error;
  return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST ? 0 : errno;
}

/// Removes a file that lies where an entry's folder belongs, or an empty folder where its file
/// does. Names at the top of the root are plain words, which could be someone else's.
void clearTheWay(const fs::path& root, const fs::path& name) {
  const fs::path folder = name.parent_path();
  std::error_code ignored;
  if (folder.has_parent_path() && !fs::is_directory(root / folder, ignored)) {
    ::unlink((root / folder).c_str());
  }
  ::rmdir((root / name).c_str());
}

mode_t modeOf(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

/// Whether the path, or what it links to, belongs to neither this user nor root.
bool belongsToStranger(const fs::path& path) {
  for (const auto examine : {::lstat, ::stat}) {
    struct stat status{};
    const bool exists = examine(path.c_str(), &status) == 0;
    if (exists && status.st_uid != ::geteuid() && status.st_uid != 0) return true;
  }
  return false;
}

bool trustsAnyFolder() {
  const char* const text = std::getenv("LATJIT_TRUST_CACHE");
  const std::string_view value = text != nullptr ? text : "";
  if (value.empty() || value == "on" || value == "off") return value == "on";
  throw Error(fmt::format("LATJIT_TRUST_CACHE is \"{}\": set it to on or off, or unset it", value));
}

}  // namespace

std::string hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void warnOnce(const std::string& message) {
  if (!warned.test_and_set()) std::fprintf(stderr, "latjit: warning: %s\n", message.c_str());
}

void silenceWarnings() { warned.test_and_set(); }

std::error_code createEmptyFile(const fs::path& path) {
  const int error = makeFolder(path.parent_path(), kFolderMode);
  return {error != 0 ? error : writeNewFile(path, {}), std::generic_category()};
}

Folder::Folder(const fs::path& base, std::string variable, Holding holding, Sharing sharing)
    : variable_(std::move(variable)), guarded_(holding == Holding::Code && !trustsAnyFolder()) {
  std::error_code ignored;
  root_ = fs::absolute(base, ignored) / "latjit";
  const mode_t baseMode = modeOf(base);
  const bool publicBase = S_ISDIR(baseMode) && (baseMode & S_IWOTH) != 0;
  // Without the sticky bit, anyone could put another folder in the place of ours.
  if (publicBase && (baseMode & S_ISVTX) == 0) refuseIfExposed(root_.parent_path());
  if (sharing == Sharing::Private || (publicBase && !trustsAnyFolder())) {
    makeFolder(root_, kPrivateFolderMode);
    if (guarded_ && belongsToStranger(root_)) refuse("it belongs to another user");
  }
  refuseIfExposed(root_);
}

void Folder::refuseIfExposed(const fs::path& path) const {
  const mode_t mode = guarded_ ? modeOf(path) : 0;
  if ((mode & S_IWOTH) == 0 || !(S_ISDIR(mode) || S_ISREG(mode))) return;
  refuse(fmt::format("any user can write to {} (chmod o-w mends that)", path.string()));
}

void Folder::refuse(const std::string& finding) const {
  throw Error(
      fmt::format("the cache {} is refused, since it holds code to run and {}: set {} to a folder "
                  "of your own, or LATJIT_TRUST_CACHE=on to use it anyway",
                  root_.string(), finding, variable_));
}

Condition Folder::inspect(const fs::path& name, std::string& contents) const {
  fs::path path = root_;
  for (const fs::path& part : name) refuseIfExposed(path /= part);
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return Condition::Absent;
  const auto size = static_cast<std::size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size > kMaxFileBytes) return Condition::Damaged;
  std::ifstream in(path, std::ios::binary | std::ios::ate);
  if (!in.is_open()) return Condition::Absent;
  // The file may have been replaced since `stat`, so the open one says how much to read.
  std::string bytes(std::min<std::uintmax_t>(in.tellg(), kMaxFileBytes), '\0');
  in.seekg(0).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));

  const Seal seal = sealOf(name);
  const std::size_t sealBytes = seal.opening.size() + kHashDigits + seal.closing.size();
  if (bytes.size() < sealBytes) return Condition::Damaged;
  contents = bytes.substr(0, bytes.size() - sealBytes).append(seal.replaces);
  return sealed(name, contents) == bytes ? Condition::Sound : Condition::Damaged;
}

std::optional<std::string> Folder::read(const fs::path& name) const {
  if (const auto kept = memory_.find(name); kept != memory_.end()) return kept->second;
  if (onlyMemory_) return std::nullopt;
  std::string contents;
  const Condition condition = inspect(name, contents);
  if (condition == Condition::Sound) return contents;
  if (condition == Condition::Damaged) {
    warnOnce(fmt::format("{} is damaged, so it is ignored; `latjit cache verify` finds any others",
                         (root_ / name).string()));
  }
  return std::nullopt;
}

std::error_code Folder::tryWrite(const fs::path& name, std::string_view contents) const {
  const fs::path path = root_ / name;
  std::random_device random;
  const fs::path partial = fmt::format("{}.{}-{:08x}{:08x}{}", path.string(), ::getpid(), random(),
                                       random(), kPartialExtension);
  clearTheWay(root_, name);
  int error = makeFolder(path.parent_path(), kFolderMode);
  if (error == 0) error = writeNewFile(partial, sealed(name, contents));
  if (error == 0 && ::rename(partial.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) ::unlink(partial.c_str());
  return {error, std::generic_category()};
}

bool Folder::write(const fs::path& name, std::string_view contents) const {
  const std::error_code error = tryWrite(name, contents);
  if (!error) return true;
  warnOnce(fmt::format(
      "cannot write {} ({}), so the next run will repeat this work; set {} to a writable folder",
      (root_ / name).string(), error.message(), variable_));
  return false;
}

/// For each file: its name, a zero byte, its size, a zero byte, and its contents.
std::string Folder::bundle(const std::vector<fs::path>& names, std::size_t maxBytes) const {
  std::string bytes;
  for (const fs::path& name : names) {
    const std::optional<std::string> contents = read(name);
    if (!contents) continue;
    if (bytes.size() + contents->size() > maxBytes) break;
    bytes += fmt::format("{}{}{}{}{}", name.string(), '\0', contents->size(), '\0', *contents);
  }
  return bytes;
}

void Folder::keepInMemory(std::string_view bundle) const {
  const auto take = [&](std::size_t count, std::size_t skipped) {
    std::string text(bundle.substr(0, count));
    bundle.remove_prefix(count + skipped);
    return text;
  };
  while (!bundle.empty()) {
    const std::string name = take(bundle.find('\0'), 1);
    memory_[name] = take(std::stoull(take(bundle.find('\0'), 1)), 0);
  }
}

fs::path userCacheFolder() {
  const char* const cacheHome = std::getenv("XDG_CACHE_HOME");
  if (cacheHome != nullptr && cacheHome[0] == '/') return cacheHome;
  const char* home = std::getenv("HOME");
  const passwd* const user = ::getpwuid(::geteuid());
  if ((home == nullptr || home[0] != '/') && user != nullptr) home = user->pw_dir;
  return fs::path(home != nullptr ? home : "/nonexistent") / ".cache";
}

Folder folderFromEnvironment(const char* variable, Holding holding) {
  const char* const value = std::getenv(variable);
  if (value != nullptr && value[0] != '\0') return {value, variable, holding, Sharing::ByUmask};
  return {userCacheFolder(), variable, holding, Sharing::Private};
}

}  // namespace latjit::cache
