// A file that the ranks of a communicator read or write together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace latjit::detail {

enum class FileAccess { Read, Write };

struct FileRange {
  std::uint64_t offset;
  std::size_t bytes;
};

/// Each call returns what went wrong on this rank, or nothing; the caller makes the ranks agree.
/// All but `writeAlone` are collective. The destructor is not, and so may leave the file open.
class SharedFile {
 public:
  virtual ~SharedFile() = default;

  /// The file must exist.
  virtual std::string open(const std::string& path, FileAccess access) = 0;
  /// Reads or writes ascending ranges, which lie end to end in `data`: 1 byte to 1 GiB in all.
  virtual std::string transfer(const std::vector<FileRange>& ranges, std::byte* data) = 0;
  virtual std::string writeAlone(std::uint64_t offset, std::string_view bytes) = 0;
  /// Syncs what was written.
  virtual std::string close() = 0;
};

/// For one rank.
std::unique_ptr<SharedFile> makePosixFile();

}  // namespace latjit::detail
