#include "hmc/chain_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hmc/growing_xml.h"

namespace latjit::detail::chroma {
namespace {

namespace fs = std::filesystem;

/// A lock on a byte that no file reaches marks a HeldFile. Some file systems hide it from other
/// nodes, so it only spares the running job: `requireAt` is what keeps results right.
struct flock markOfHolder(short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = off_t{1} << 62, .l_len = 1, .l_pid = 0};
}

void refuseIfHeld(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct flock found = markOfHolder(F_WRLCK);
  const bool held = fcntl(file, F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK &&
                    found.l_start == markOfHolder(F_RDLCK).l_start;
  close(file);
  if (held) failAsShared(path);
}

/// Returns the new name.
std::string renameAsEarlier(const std::string& path, std::int64_t firstUpdate) {
  const std::string first = fmt::format("{}.before{}", path, firstUpdate);
  std::string name = first;
  int claim = -1;
  for (int attempt = 2; (claim = open(name.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0;) {
    if (errno != EEXIST) failToExtend(name, errno);
    name = fmt::format("{}.{}", first, attempt++);
  }
  close(claim);
  std::error_code fault;
  fs::rename(path, name, fault);
  if (!fault) return name;
  unlink(name.c_str());
  throw Error(fmt::format("{}: cannot keep the earlier output as {}: {}; choose another name", path,
                          name, fault.message()));
}

}  // namespace

void setAside(const std::vector<std::string>& paths, const std::string& root,
              std::int64_t firstUpdate, Warnings& warnings) {
  Ranks::onFirst([&] {
    std::vector<std::string> earlier;
    std::error_code unknown;
    for (const std::string& path : paths) {
      if (path.empty() || isStream(path) || !fs::exists(path, unknown)) continue;
      refuseIfHeld(earlier.emplace_back(followLinks(path)));
    }
    for (const std::string& path : earlier) {
      if (fs::is_empty(path, unknown) && fs::remove(path, unknown)) continue;
      const std::string name = renameAsEarlier(path, firstUpdate);
      warnings.add(fmt::format("the earlier {} is now {}{}", path, name,
                               mendTornXml(name, root) ? ", less its unfinished end" : ""));
    }
  });
}

void failToExtend(const std::string& path, int cause) {
  throw Error(fmt::format("{}: cannot write the file: {}; free some space or write elsewhere", path,
                          std::generic_category().message(cause)));
}

void failAsShared(const std::string& path) {
  throw Error(path + ": another job is writing this file; give each job an output of its own");
}

HeldFile::HeldFile(const fs::path& path, Age age)
    : number_(
          open(path.c_str(), O_RDWR | O_CLOEXEC | (age == Age::New ? O_CREAT | O_EXCL : 0), 0666)) {
  if (number_ < 0 && errno == EEXIST) failAsShared(path);
  if (number_ < 0) failToExtend(path, errno);
  struct flock mark = markOfHolder(F_RDLCK);
  fcntl(number_, F_OFD_SETLK, &mark);
}

HeldFile::~HeldFile() { close(number_); }

bool HeldFile::isAt(const std::string& path) const {
  struct stat own{}, named{};
  return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

void HeldFile::requireAt(const std::string& path) const {
  if (isAt(path)) return;
  throw Error(path +
              ": something has moved or replaced this file while the job was writing it; give each "
              "job an output of its own");
}

void HeldFile::sync(const fs::path& path) const {
  if (fsync(number_) != 0 && errno != EINVAL) failToExtend(path, errno);
  requireAt(path);
  const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace latjit::detail::chroma
