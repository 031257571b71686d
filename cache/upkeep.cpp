#include "cache/upkeep.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cache/names.h"

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

struct OwnFile {
  fs::path name;
  fs::path unit;  // the files of one unit are pruned together
  std::uintmax_t bytes;
  std::time_t written;

  bool partial() const { return name.extension() == kPartialExtension; }
};

/// The name that a file has, or will have once it is complete.
fs::path finalName(const fs::path& name) {
  return name.extension() == kPartialExtension ? name.stem().stem() : name;
}

bool belongsInEntry(const fs::path& name) {
  return name == kDescriptionFile || name.extension() == kRequestExtension ||
         !fingerprintIn(name).empty();
}

std::vector<OwnFile> ownFiles(const Folder& folder) {
  std::vector<OwnFile> files;
  const auto add = [&](const fs::path& name, const fs::path& unit) {
    struct stat status{};
    if (::lstat((folder.root() / name).c_str(), &status) != 0) return;
    const std::uintmax_t bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
    files.push_back({name, unit, bytes, status.st_mtime});
  };
  for (const std::string& id : namesIn(folder.root() / kKernelsFolder)) {
    const fs::path entry = fs::path(kKernelsFolder) / id;
    std::error_code ignored;
    // What a link leads to lies outside this folder.
    if (!isKernelId(id) || fs::is_symlink(folder.root() / entry, ignored)) continue;
    if (!fs::is_directory(folder.root() / entry, ignored)) add(entry, entry);
    for (const std::string& name : namesIn(folder.root() / entry)) {
      if (belongsInEntry(finalName(name))) add(entry / name, entry);
    }
  }
  for (const std::string& name : namesIn(folder.root() / kTuningFolder)) {
    const fs::path file = fs::path(kTuningFolder) / name;
    if (isTuningFile(finalName(name).string())) add(file, file);
  }
  return files;
}

}  // namespace

Usage usageOf(const Folder& folder) {
  Usage usage;
  for (const OwnFile& file : ownFiles(folder)) usage = {usage.files + 1, usage.bytes + file.bytes};
  return usage;
}

std::vector<fs::path> damagedFiles(const Folder& folder) {
  std::vector<fs::path> damaged;
  for (const OwnFile& file : ownFiles(folder)) {
    std::string contents;
    if (file.partial() || folder.inspect(file.name, contents) == Condition::Sound) continue;
    const fs::path path = folder.root() / file.name;
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(path, ignored))) damaged.push_back(path);
  }
  return damaged;
}

void prune(const Folder& folder, const std::string& fingerprint, std::uintmax_t maxBytes) {
  enum class Worth : std::uint8_t { Leftover, OtherBuild, InUse };
  struct Unit {
    std::time_t written = 0;
    std::vector<OwnFile> files;
  };
  std::map<std::pair<Worth, fs::path>, Unit> units;
  std::uintmax_t bytes = 0;
  for (const OwnFile& file : ownFiles(folder)) {
    const std::string build = fingerprintIn(file.name);
    Worth worth = build.empty() || build == fingerprint ? Worth::InUse : Worth::OtherBuild;
    if (file.partial()) worth = Worth::Leftover;
    Unit& unit = units[{worth, file.unit}];
    unit.written = std::max(unit.written, file.written);
    unit.files.push_back(file);
    bytes += file.bytes;
  }

  std::multimap<std::pair<Worth, std::time_t>, const Unit*> queue;
  for (const auto& [key, unit] : units) queue.emplace(std::pair(key.first, unit.written), &unit);
  for (const auto& [rank, unit] : queue) {
    if (bytes <= maxBytes) return;
    for (const OwnFile& file : unit->files) {
      if (::unlink((folder.root() / file.name).c_str()) == 0) bytes -= file.bytes;
    }
    ::rmdir((folder.root() / unit->files.front().unit).c_str());  // only if it is empty
  }
}

}  // namespace latjit::cache
