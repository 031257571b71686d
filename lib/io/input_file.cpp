#include "lib/io/input_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <latjit/error.h>
#include <sys/stat.h>

#include <algorithm>

#include "lib/io/scidac/volumes.h"

namespace latjit::detail {
namespace {

/// The status of a file that `open` has just been tried on.
struct stat statusOf(const Descriptor& file, const std::string& path) {
  struct stat status{};
  if (!file.valid() && errno == ENOENT) {
    failInFile(path, "there is no such file; check the name and the working folder");
  }
  if (!file.valid() || fstat(file.number(), &status) != 0) {
    failInFile(path, "cannot open the file: " + lastSystemError());
  }
  if (S_ISDIR(status.st_mode)) failInFile(path, "this is a directory; name a file");
  return status;
}

/// The bytes that one call to read or pread gave, which is 0 at the end of the file.
template <class Read>
std::size_t transfer(const std::string& path, const Read& read) {
  for (;;) {
    const ssize_t count = read();
    if (count >= 0) return count;
    if (errno != EINTR) failInFile(path, "cannot read the file: " + lastSystemError());
  }
}

}  // namespace

void failInFile(const std::string& path, std::string_view message) {
  throw Error(fmt::format("{}: {}", path.empty() ? "''" : path, message));
}

std::string readUpTo(const std::string& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  statusOf(file, path);
  std::string contents;
  char piece[1 << 16];
  while (contents.size() <= limit) {
    const auto count = transfer(path, [&] { return ::read(file.number(), piece, sizeof piece); });
    if (count == 0) break;
    contents.append(piece, count);
  }
  return contents;
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer instead of being refused.
InputFile::InputFile(const std::string& path, Volumes volumes)
    : path_(path),
      volumes_(volumes == Volumes::Joined ? JoinedVolumes::at(path) : nullptr),
      descriptor_(volumes_ ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      size_(volumes_ ? volumes_->size() : 0) {
  if (volumes_) return;
  const struct stat status = statusOf(descriptor_, path);
  if (!S_ISREG(status.st_mode)) fail("this is a pipe or a device; copy it to a regular file");
  size_ = status.st_size;
}

void InputFile::require(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
  if (offset <= size_ && count <= size_ - offset) return;
  fail(fmt::format(
      "the file is truncated: expected {} bytes of {} at byte {}, but it ends at byte {}; "
      "copy it again from its source",
      count, what, offset, size_));
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> into, std::string_view what) const {
  require(offset, into.size(), what);
  if (volumes_) return volumes_->read(offset, into);
  while (!into.empty()) {
    const auto count = transfer(path_, [&] {
      return pread(descriptor_.number(), into.data(), into.size(), static_cast<off_t>(offset));
    });
    if (count == 0) fail("the file shrank while it was read; wait until its writer has finished");
    offset += count;
    into = into.subspan(count);
  }
}

std::string InputFile::read(std::uint64_t offset, std::size_t count, std::string_view what) const {
  require(offset, count, what);
  std::string bytes(count, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)), what);
  return bytes;
}

std::string InputFile::start(std::size_t count) const {
  return read(0, std::min<std::uint64_t>(count, size_), "header");
}

}  // namespace latjit::detail
