#include "first_rank.h"

#include <fmt/core.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <set>

namespace latjit::detail {
namespace {

void onFirstRank(const std::function<void()>& work) {
  Ranks::together([&] {
    if (Ranks::primary()) work();
  });
}

/// On the first rank. It is never destroyed, so that it outlives static writers.
std::set<PendingFile*>& unclosedFiles() {
  static auto* const files = new std::set<PendingFile*>;
  return *files;
}

bool isStream(const std::string& path) {
  std::error_code ignored;
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/") || std::filesystem::is_other(path, ignored);
}

}  // namespace

std::string fromFirstRank(const std::function<std::string()>& make) {
  std::string result;
  onFirstRank([&] { result = make(); });
  Ranks::broadcast(result);
  return result;
}

std::string readOnFirstRank(const std::string& path, std::size_t limit) {
  return fromFirstRank([&] {
    std::string contents = readUpTo(path, limit);
    if (contents.size() > limit) {
      failInFile(path, fmt::format("this is larger than {} MiB, the limit for its kind; check that "
                                   "it is the right file",
                                   limit >> 20));
    }
    return contents;
  });
}

SharedInput::SharedInput(const std::string& path) {
  onFirstRank([&] { size_ = file_.emplace(path).size(); });
  Ranks::broadcast(&size_, sizeof size_);
}

void SharedInput::read(std::uint64_t offset, char* into, std::size_t count) {
  constexpr std::uint64_t kWindowBytes = 1 << 20;
  while (count > 0) {
    if (offset < windowStart_ || offset >= windowStart_ + window_.size()) {
      const std::size_t length = std::min(kWindowBytes, size_ - offset);
      window_ = fromFirstRank([&] { return file_->read(offset, length, "data"); });
      windowStart_ = offset;
    }
    const std::size_t done = window_.copy(into, count, offset - windowStart_);
    into += done;
    offset += done;
    count -= done;
  }
}

PendingFile::PendingFile(std::string path, std::function<std::string()> contents)
    : path_(std::move(path)),
      contents_(std::move(contents)),
      exceptionsAtStart_(std::uncaught_exceptions()) {
  // exit() destroys no local variables, and QDP++ programs usually end with it.
  [[maybe_unused]] static const int registered = on_exit(
      [](int status, void* /*argument*/) {
        while (status == 0 && !unclosedFiles().empty()) (*unclosedFiles().begin())->closeAlone();
      },
      nullptr);
  onFirstRank([&] { checkWritable(path_); });
  if (Ranks::primary()) unclosedFiles().insert(this);
}

PendingFile::~PendingFile() {
  if (std::uncaught_exceptions() > exceptionsAtStart_) unclosedFiles().erase(this);
  closeAlone();
}

void PendingFile::flush() {
  onFirstRank([&] {
    if (!isStream(path_)) writeWholeFile(path_, contents_());
  });
}

void PendingFile::close() {
  onFirstRank([&] {
    if (unclosedFiles().erase(this) != 0) writeWholeFile(path_, contents_());
  });
}

void PendingFile::closeAlone() {
  try {
    if (unclosedFiles().erase(this) != 0) writeWholeFile(path_, contents_());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    std::fflush(nullptr);
    std::_Exit(1);
  }
}

}  // namespace latjit::detail
