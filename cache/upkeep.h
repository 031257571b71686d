// Checks and shrinks a Folder, safely beside running jobs. Only the files that cache/names.h lists,
// and unfinished copies of them, are ever counted or removed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cache/folder.h"

namespace latjit::cache {

struct Usage {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
};

Usage usageOf(const Folder& folder);

/// Full paths of what is cut short, altered, unreadable, or not a file where one belongs.
std::vector<std::filesystem::path> damagedFiles(const Folder& folder);

/// Removes files until at most `maxBytes` are left, or none will go: first what killed writers
/// left, then other builds' variants, then whole kernels and tuning results, oldest first.
void prune(const Folder& folder, const std::string& fingerprint, std::uintmax_t maxBytes);

}  // namespace latjit::cache
