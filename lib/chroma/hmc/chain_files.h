// How a chain keeps its files apart from those of earlier jobs, and of jobs that run beside it.
#pragma once

#include <filesystem>
#include <string>

#include "job.h"

namespace latjit::detail::chroma {

/// Collective. Renames what an earlier job has left at these paths to NAME.beforeM, where M is
/// `firstUpdate`, and mends torn XML. Throws first if a running job is seen to hold one of them.
void setAside(const std::vector<std::string>& paths, const std::string& root,
              std::int64_t firstUpdate, Warnings& warnings);

[[noreturn]] void failToExtend(const std::string& path, int cause);
[[noreturn]] void failAsShared(const std::string& path);

/// An output that this process keeps open, and so can tell from any that takes its name.
class HeldFile {
 public:
  enum class Age { New, Existing };

  HeldFile(const std::filesystem::path& path, Age age);
  HeldFile(const HeldFile&) = delete;
  ~HeldFile();

  int number() const { return number_; }
  bool isAt(const std::string& path) const;
  void requireAt(const std::string& path) const;
  /// Waits until the disk has the file, and its name `path`.
  void sync(const std::filesystem::path& path) const;

 private:
  int number_;
};

}  // namespace latjit::detail::chroma
