#include "cache/claim.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

namespace latjit::cache {

namespace fs = std::filesystem;

Claim::Claim(const Folder& folder, const fs::path& name)
    : path_((folder.root() / name).string() + ".claim" + std::string(kPartialExtension)) {
  constexpr std::chrono::milliseconds kLongestPause{250};
  const std::error_code refusal = createEmptyFile(path_);
  if (refusal != std::errc::file_exists) {
    removes_ = !refusal;
    return;
  }
  // The file server's clock may be ahead of ours, so the age alone would not end the wait.
  const auto limit = std::chrono::steady_clock::now() + kPatience;
  for (std::chrono::milliseconds pause{4}; std::chrono::steady_clock::now() < limit;
       pause = std::min(pause * 3 / 2, kLongestPause)) {
    std::error_code gone;
    const fs::file_time_type made = fs::last_write_time(path_, gone);
    removes_ = !gone;
    if (gone || fs::file_time_type::clock::now() - made > kPatience) return;
    std::this_thread::sleep_for(pause);
  }
}

Claim::~Claim() {
  if (removes_) ::unlink(path_.c_str());
}

}  // namespace latjit::cache
