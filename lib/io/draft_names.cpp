// Static objects here are never destroyed, since files are still written while a program exits.
#include "lib/io/draft_names.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <mutex>
#include <random>
#include <set>

#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::string_view kDraftStart = ".latjit-", kDraftEnd = ".part";
/// Longer than a job runs. Locks cannot tell more, as they may be local to a node.
constexpr std::chrono::days kOldestDraft(30);

std::uint64_t randomWord() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

/// Shared by the processes that know each other by the same numbers: one boot of one machine, and
/// one container. A host's name does not say that.
const std::string& startOfOwnDrafts() {
  static const auto& start = *new std::string([] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code unknown;
    const std::string space = std::filesystem::read_symlink("/proc/self/ns/pid", unknown);
    return fmt::format(
        "{}{:016x}-", kDraftStart,
        boot.empty() || unknown ? randomWord() : std::hash<std::string>()(boot + space));
  }());
  return start;
}

bool writerHasEnded(std::string_view name) {
  if (!name.starts_with(startOfOwnDrafts())) return false;
  name.remove_prefix(startOfOwnDrafts().size());
  const auto process = parseInteger(name.substr(0, name.find('-')));
  return process && kill(static_cast<pid_t>(*process), 0) != 0 && errno == ESRCH;
}

}  // namespace

std::string newDraftName() {
  return fmt::format("{}{}-{:016x}{}", startOfOwnDrafts(), getpid(), randomWord(), kDraftEnd);
}

void removeAbandonedDraftsOnce(const std::filesystem::path& folder) {
  static auto& visited = *new std::set<std::filesystem::path>;
  static std::mutex lock;
  std::error_code unknown;
  const std::lock_guard guard(lock);
  if (visited.insert(std::filesystem::absolute(folder, unknown)).second)
    removeAbandonedDrafts(folder);
}

void removeAbandonedDrafts(const std::filesystem::path& folder) {
  using Clock = std::filesystem::file_time_type::clock;
  std::error_code fault, unknown;
  for (std::filesystem::directory_iterator entry(folder, fault), end; !fault && entry != end;
       entry.increment(fault)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kDraftStart) || !name.ends_with(kDraftEnd)) continue;
    const auto written = entry->last_write_time(unknown);
    if (!unknown && (writerHasEnded(name) || Clock::now() - written > kOldestDraft))
      unlink(entry->path().c_str());
  }
}

}  // namespace latjit::detail
