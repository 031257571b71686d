// The names of drafts: .latjit-SYSTEM-PROCESS-RANDOM.part. None is used twice, since other nodes
// may have cached an old one, and each tells whose it is, so that a killed job's can be removed.
#pragma once

#include <filesystem>
#include <string>

namespace latjit::detail {

std::string newDraftName();

/// Removes those whose process on this system has ended, and any that nobody has written to for 30
/// days.
void removeAbandonedDrafts(const std::filesystem::path& folder);
/// The same, unless this process has called it for that folder before.
void removeAbandonedDraftsOnce(const std::filesystem::path& folder);

}  // namespace latjit::detail
