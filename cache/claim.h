// Lets one of many processes make a file while the others wait for it. A claim only saves work:
// where it cannot be written, or its holder is slow or dead, every process goes ahead.
#pragma once

#include <chrono>
#include <filesystem>

#include "cache/folder.h"

namespace latjit::cache {

class Claim {
 public:
  /// The longest wait, and the age at which a claim is stale.
  static constexpr std::chrono::seconds kPatience{10};

  /// Returns once this process holds the claim on `name`, or another's has ended or lapsed. In
  /// either case the file may exist by now.
  Claim(const Folder& folder, const std::filesystem::path& name);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  /// Removes a claim of its own, or a lapsed one.
  ~Claim();

 private:
  std::filesystem::path path_;
  bool removes_ = true;
};

}  // namespace latjit::cache
