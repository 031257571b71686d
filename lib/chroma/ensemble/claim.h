// How jobs tell each other which output they are making: by a hidden file beside it, which only one
// of them can create. Locks alone would not do, since some file systems keep them within a node.
//
// The owner holds a lock on its file, and touches it every few seconds. A claim is dead if its lock
// is free on the owner's own machine, or if it has not been touched for minutes. A dead claim
// stays, and the next owner creates the file with the next number, so only one job can take over.
#pragma once

#include <filesystem>
#include <memory>
#include <thread>

#include "lib/io/descriptor.h"

namespace latjit::detail::chroma {

class Claim {
 public:
  /// Null if a living job has claimed that output.
  static std::unique_ptr<Claim> on(const std::filesystem::path& output);
  /// For an output that is finished.
  static void removeAll(const std::filesystem::path& output);

  Claim(std::filesystem::path path, int descriptor);
  ~Claim();

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::jthread toucher_;
};

}  // namespace latjit::detail::chroma
