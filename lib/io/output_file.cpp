// A regular file is written under a temporary name in its own folder, synced, then renamed.
#include <fcntl.h>
#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <iostream>
#include <map>
#include <mutex>

#include "lib/io/draft.h"
#include "lib/io/draft_names.h"
#include "lib/io/input_file.h"
#include "lib/io/text.h"

namespace latjit {
namespace {

namespace fs = std::filesystem;
using detail::Descriptor;
using detail::Destination;
using detail::Draft;

[[noreturn]] void failToWrite(const std::string& path, int cause) {
  const auto remedy = [cause] {
    switch (cause) {
      case ENOENT: return "create its folder first";
      case EISDIR: return "name a file";
      case EACCES: return "both the file and its folder must be writable";
      case ENOSPC:
      case EDQUOT:
      case EFBIG: return "free some space or write elsewhere";
      default: return "choose another place";
    }
  };
  detail::failInFile(path, fmt::format("cannot write the file: {}; {}",
                                       std::generic_category().message(cause), remedy()));
}

Destination findDestination(const std::string& path) {
  constexpr int kMaxLinks = 40;
  if (path.empty()) detail::failInFile(path, "the name of the output file is empty; give one");
  Destination to;
  to.file = path;
  std::error_code error;
  for (int links = 0; fs::is_symlink(to.file, error); ++links) {
    // /dev/stdout leads here. Reopening or replacing its file would lose the rest of the output.
    if (fs::equivalent(to.folder(), "/proc/self/fd", error)) {
      to.descriptor = detail::parseInteger(to.file.filename().string()).value_or(-1);
      if ((fcntl(*to.descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) failToWrite(path, EBADF);
      return to;
    }
    if (links == kMaxLinks) failToWrite(path, ELOOP);
    to.file = to.folder() / fs::read_symlink(to.file, error);
  }
  struct stat status{};
  if (stat(to.file.c_str(), &status) != 0) {
    if (errno != ENOENT) failToWrite(path, errno);
    return to;
  }
  if (S_ISDIR(status.st_mode)) failToWrite(path, EISDIR);
  if (access(to.file.c_str(), W_OK) != 0) failToWrite(path, errno);
  to.isStream = !S_ISREG(status.st_mode);
  to.oldPermissions = status.st_mode & 0777;
  return to;
}

void writeAll(const std::string& path, int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count > 0) {
      contents.remove_prefix(count);
    } else if (count == 0 || errno != EINTR) {
      failToWrite(path, count == 0 ? ENOSPC : errno);
    }
  }
}

/// Tells a file from one that has taken its place; empty if there is none. A rename keeps it.
std::string stampOf(const fs::path& path) {
  // Opening makes NFS ask its server.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if ((file.valid() ? fstat(file.number(), &status) : stat(path.c_str(), &status)) != 0) return {};
  return fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

/// The stamp of what this process last wrote to a path; `stamp` replaces it, if it is given.
std::string ownStamp(const fs::path& path, const std::optional<std::string>& stamp = {}) {
  // Never destroyed, since files are still written while the program exits.
  static auto& stamps = *new std::map<fs::path, std::string>;
  static std::mutex lock;
  std::error_code ignored;
  const std::lock_guard guard(lock);
  std::string& own = stamps[fs::weakly_canonical(fs::absolute(path, ignored), ignored)];
  return own = stamp.value_or(own);
}

}  // namespace

Draft::Draft(std::string path)
    : path_(std::move(path)), to_(findDestination(path_)), file_(create()) {}

Draft::~Draft() {
  if (!name_.empty()) unlink(name_.c_str());
}

void Draft::reserve(std::uint64_t offset, std::uint64_t bytes) {
  if (fallocate(file_.number(), 0, static_cast<off_t>(offset), static_cast<off_t>(bytes)) == 0)
    return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) failToWrite(path_, errno);
}

void Draft::commit(std::string_view contents) {
  writeAll(path_, file_.number(), contents);
  if ((fsync(file_.number()) != 0 && errno != EINVAL) || !file_.close()) failToWrite(path_, errno);
  takePlace();
}

void Draft::commitBesideOthers(const std::function<bool()>& mayReplace) {
  // Both calls refuse a name that is taken. NFS has only the first, and FAT only the second.
  if (link(name_.c_str(), to_.file.c_str()) == 0 ||
      renameat2(AT_FDCWD, name_.c_str(), AT_FDCWD, to_.file.c_str(), RENAME_NOREPLACE) == 0) {
    return tidyFolder();
  }
  for (std::string judged, present; (present = stampOf(to_.file)) != judged; judged = present) {
    if (!present.empty() && !mayReplace()) return;
  }
  takePlace();
}

void Draft::takePlace() {
  const std::string stamp = stampOf(name_);
  // A file system without permissions refuses this, which costs nothing.
  if (to_.oldPermissions) chmod(name_.c_str(), *to_.oldPermissions);
  if (rename(name_.c_str(), to_.file.c_str()) != 0) failToWrite(path_, errno);
  name_.clear();
  ownStamp(to_.file, stamp);
  tidyFolder();
}

void Draft::tidyFolder() const {
  // Makes the new name outlast a crash, where the file system can sync a folder.
  const Descriptor folder(open(to_.folder().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.valid()) fsync(folder.number());
  detail::removeAbandonedDraftsOnce(to_.folder());
}

int Draft::create() {
  if (to_.descriptor || to_.isStream) {
    detail::failInFile(path_, "this is a pipe or a device; name a regular file");
  }
  name_ = to_.folder() / detail::newDraftName();
  const int number = open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (number < 0) failToWrite(path_, errno);
  return number;
}

void writeWholeFile(const std::string& path, std::string_view contents) {
  const Destination to = findDestination(path);
  if (to.descriptor) {
    std::cout.flush();
    std::fflush(nullptr);
    writeAll(path, *to.descriptor, contents);
  } else if (to.isStream) {
    Descriptor stream(open(to.file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream.valid()) failToWrite(path, errno);
    writeAll(path, stream.number(), contents);
    if (!stream.close()) failToWrite(path, errno);
  } else {
    Draft(path).commit(contents);
  }
}

void keepFile(const std::string& path, const std::function<void(const std::string&)>& write,
              const std::function<bool()>& mayReplace, Writers writers) {
  const auto once = [&](const std::function<std::string()>& work) {
    return writers == Writers::AllRanks ? Ranks::fromFirst(work) : work();
  };
  std::optional<Draft> draft;
  const std::string name = once([&] { return draft.emplace(path).name(); });
  try {
    write(name);
  } catch (const Error& error) {
    const std::string message = error.what();
    if (!message.starts_with(name)) throw;
    throw Error(path + message.substr(name.size()));
  }
  once([&] {
    draft->commitBesideOthers(mayReplace);
    return "";
  });
}

void checkNotReplaced(const std::string& path) {
  if (stampOf(path) == ownStamp(path)) return;
  detail::failInFile(path,
                     "expected the file that this job wrote, but something has changed or "
                     "replaced it; give each job files of its own");
}

void checkWritable(const std::string& path) {
  if (!isStream(path)) const Draft trial(path);
}

bool isStream(const std::string& path) {
  const Destination to = findDestination(path);
  return to.descriptor || to.isStream;
}

}  // namespace latjit
