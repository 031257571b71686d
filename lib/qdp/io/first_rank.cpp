#include "first_rank.h"

#include <fmt/core.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <vector>

namespace latjit::detail {
namespace {

/// In the order of opening, which is the same on all ranks. It outlives static writers.
std::vector<Closer*>& unclosed() {
  static auto* const closers = new std::vector<Closer*>;
  return *closers;
}

}  // namespace

std::string readOnFirstRank(const std::string& path, std::size_t limit) {
  return Ranks::fromFirst([&] {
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
  Ranks::onFirst([&] { size_ = file_.emplace(path).size(); });
  Ranks::broadcast(&size_, sizeof size_);
}

void SharedInput::read(std::uint64_t offset, char* into, std::size_t count) {
  constexpr std::uint64_t kWindowBytes = 1 << 20;
  while (count > 0) {
    if (offset < windowStart_ || offset >= windowStart_ + window_.size()) {
      const std::size_t length = std::min(kWindowBytes, size_ - offset);
      window_ = Ranks::fromFirst([&] { return file_->read(offset, length, "data"); });
      windowStart_ = offset;
    }
    const std::size_t done = window_.copy(into, count, offset - windowStart_);
    into += done;
    offset += done;
    count -= done;
  }
}

Closer::Closer(std::function<void()> close)
    : close_(std::move(close)), exceptionsAtStart_(std::uncaught_exceptions()) {
  // exit() destroys no local variables, and QDP++ programs usually end with it.
  [[maybe_unused]] static const int registered = on_exit(
      [](int status, void* /*argument*/) {
        while (status == 0 && !unclosed().empty()) unclosed().front()->closeOrExit();
      },
      nullptr);
  unclosed().push_back(this);
}

Closer::~Closer() {
  if (std::uncaught_exceptions() > exceptionsAtStart_) cancel();
  closeOrExit();
}

void Closer::cancel() { std::erase(unclosed(), this); }

void Closer::close() {
  if (std::erase(unclosed(), this) != 0) close_();
}

void Closer::closeOrExit() {
  try {
    close();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    std::fflush(nullptr);
    std::_Exit(1);
  }
}

PendingFile::PendingFile(std::string path, std::function<std::string()> contents)
    : path_(std::move(path)), contents_(std::move(contents)) {
  Ranks::onFirst([&] { checkWritable(path_); });
  if (Ranks::primary()) closer_.emplace([this] { writeWholeFile(path_, contents_()); });
}

void PendingFile::flush() {
  Ranks::onFirst([&] {
    if (!isStream(path_)) writeWholeFile(path_, contents_());
  });
}

void PendingFile::close() {
  Ranks::onFirst([&] { closer_->close(); });
}

void warn(const std::string& message) {
  if (Ranks::primary()) fmt::print(stderr, "warning: {}\n", message);
}

}  // namespace latjit::detail
