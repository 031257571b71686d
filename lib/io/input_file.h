// A file opened for reading, whose failures are Errors that start with its name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lib/io/descriptor.h"

namespace latjit::detail {

/// Throws the Error "path: message".
[[noreturn]] void failInFile(const std::string& path, std::string_view message);

/// The contents of a file or pipe, cut off soon after `limit` bytes.
std::string readUpTo(const std::string& path, std::size_t limit);

class JoinedVolumes;

/// A regular file, read at any offset. A set of QIO's volumes reads as one file.
class InputFile {
 public:
  enum class Volumes : bool { Single, Joined };

  explicit InputFile(const std::string& path, Volumes volumes = Volumes::Joined);

  bool isJoined() const { return volumes_ != nullptr; }
  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  [[noreturn]] void fail(std::string_view message) const { failInFile(path_, message); }

  /// Fails as truncated unless the file holds `count` bytes at `offset`; `what` names them.
  void require(std::uint64_t offset, std::uint64_t count, std::string_view what) const;
  void read(std::uint64_t offset, std::span<std::byte> into, std::string_view what) const;
  std::string read(std::uint64_t offset, std::size_t count, std::string_view what) const;
  /// The first `count` bytes, or all of a shorter file.
  std::string start(std::size_t count) const;

 private:
  std::string path_;
  std::shared_ptr<const JoinedVolumes> volumes_;
  Descriptor descriptor_;
  std::uint64_t size_;
};

}  // namespace latjit::detail
