// Files that the first rank reads or writes on behalf of all. Its errors are thrown on every rank.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lib/io/input_file.h"

namespace latjit::detail {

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

/// Closes an output that its user does not: on destruction, or when the program calls exit(0), but
/// not while an exception is on its way. A failure at those times ends the program with status 1.
class Closer {
 public:
  explicit Closer(std::function<void()> close);
  Closer(const Closer&) = delete;
  Closer& operator=(const Closer&) = delete;
  ~Closer();

  /// Only the first of these calls counts.
  void close();
  void cancel();

 private:
  void closeOrExit();

  std::function<void()> close_;
  int exceptionsAtStart_;
};

/// An output that is written whole, from `contents()`. All but its destructor is collective.
class PendingFile {
 public:
  /// Checks that the file can be written.
  PendingFile(std::string path, std::function<std::string()> contents);

  /// Does nothing on a pipe or a device, whose contents cannot be replaced later.
  void flush();
  void close();

 private:
  std::string path_;
  std::function<std::string()> contents_;
  std::optional<Closer> closer_;  ///< On the first rank.
};

/// Prints once, on the standard error.
void warn(const std::string& message);

}  // namespace latjit::detail
