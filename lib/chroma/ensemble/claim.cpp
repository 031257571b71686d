#include "ensemble/claim.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <condition_variable>
#include <ctime>
#include <fstream>
#include <mutex>

#include "lib/io/input_file.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::chrono::seconds kTimeBetweenTouches(10);
/// Far more than that, the caches of network file systems and the difference between clocks.
constexpr double kSecondsUntilDead = 300;

std::filesystem::path claimPath(const std::filesystem::path& output, int number) {
  return output.parent_path() / fmt::format(".{}.claim{}", output.filename().string(), number);
}

/// Shared by the processes that see each other's locks.
std::string bootOfMachine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return boot;
}

bool isStillAt(const Descriptor& file, const std::filesystem::path& path, struct stat& status) {
  struct stat named{};
  return fstat(file.number(), &status) == 0 && stat(path.c_str(), &named) == 0 &&
         named.st_ino == status.st_ino;
}

/// False too for a claim that is just being made or given up.
bool isDeadClaim(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid() && errno != ENOENT && errno != ESTALE)
    failInFile(path, "cannot read this claim of another job: " + lastSystemError());
  std::string boot(64, '\0');
  boot.resize(std::max<ssize_t>(read(file.number(), boot.data(), boot.size()), 0));
  const bool isLocal = !boot.empty() && boot == bootOfMachine();
  const bool isFree = isLocal && flock(file.number(), LOCK_SH | LOCK_NB) == 0;
  struct stat status{};
  if (!isStillAt(file, path, status)) return false;
  return isLocal ? isFree : std::difftime(std::time(nullptr), status.st_mtime) > kSecondsUntilDead;
}

}  // namespace

std::unique_ptr<Claim> Claim::on(const std::filesystem::path& output) {
  std::error_code shownByOpen;
  std::filesystem::create_directories(output.parent_path(), shownByOpen);
  for (int number = 0;; ++number) {
    const std::filesystem::path path = claimPath(output, number);
    const int made = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (made >= 0) return std::make_unique<Claim>(path, made);
    if (errno != EEXIST)
      failInFile(output, "cannot write to this file's folder: " + lastSystemError());
    if (!isDeadClaim(path)) return nullptr;
  }
}

void Claim::removeAll(const std::filesystem::path& output) {
  int count = 0;
  while (access(claimPath(output, count).c_str(), F_OK) == 0) ++count;
  while (count > 0) unlink(claimPath(output, --count).c_str());
}

Claim::Claim(std::filesystem::path path, int descriptor)
    : path_(std::move(path)),
      file_(descriptor),
      toucher_([descriptor](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        while (
            !never.wait_for(lock, stop, kTimeBetweenTouches, [&] { return stop.stop_requested(); }))
          futimens(descriptor, nullptr);
      }) {
  // A claim that names no machine is judged by its age alone.
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) dprintf(descriptor, "%s", bootOfMachine().c_str());
}

Claim::~Claim() {
  if (struct stat status{}; isStillAt(file_, path_, status)) unlink(path_.c_str());
}

}  // namespace latjit::detail::chroma
