// Files that the first rank reads or writes on behalf of all. Its errors are thrown on every rank.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "../../io/input_file.h"

namespace latjit::detail {

/// Runs `make` on the first rank and gives every rank its result. Collective.
std::string fromFirstRank(const std::function<std::string()>& make);

/// The contents of a file or pipe, which is refused beyond `limit` bytes. Collective.
std::string readOnFirstRank(const std::string& path, std::size_t limit);

/// A regular file that all ranks read at the same offsets. Collective.
class SharedInput {
 public:
  explicit SharedInput(const std::string& path);

  std::uint64_t size() const { return size_; }
  /// The bytes must lie within the file.
  void read(std::uint64_t offset, char* into, std::size_t count);

 private:
  std::optional<InputFile> file_;
  std::uint64_t size_ = 0;
  std::uint64_t windowStart_ = 0;
  std::string window_;
};

/// An output that is written whole, from `contents()`. If it is not closed, that happens when it is
/// destroyed or the program calls exit(0), but not while an exception is on its way.
class PendingFile {
 public:
  /// Checks that the file can be written. Collective, like `flush` and `close`.
  PendingFile(std::string path, std::function<std::string()> contents);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  /// Does nothing on a pipe or a device, whose contents cannot be replaced later.
  void flush();
  void close();

 private:
  /// Without communication, which may have ended. A failure ends the program.
  void closeAlone();

  std::string path_;
  std::function<std::string()> contents_;
  int exceptionsAtStart_;
};

}  // namespace latjit::detail
