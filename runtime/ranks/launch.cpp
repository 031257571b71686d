#include "runtime/ranks/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/error.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>

#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

bool isSet(const char* variable) { return !environmentText(variable).empty(); }

std::int64_t launcherNumber(const char* variable, std::int64_t least, std::int64_t most) {
  const std::string text = environmentText(variable);
  std::int64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *rest == '\0' && number >= least && number <= most) return number;
  throw Error(
      fmt::format("{} is \"{}\", where a launcher would put a whole number from {} on, so the "
                  "ranks of this job are unknown: unset it",
                  variable, text, least));
}

/// From the first of `sizes` that is set, or else from `rank`; none if neither is.
std::optional<Launch> launchFrom(const std::vector<const char*>& sizes, const char* rank,
                                 std::vector<std::string> flavours) {
  constexpr int kMost = std::numeric_limits<int>::max() - 1;
  const auto size = std::ranges::find_if(sizes, isSet);
  const bool exact = size != sizes.end();
  if (!exact && !isSet(rank)) return std::nullopt;
  const int least = isSet(rank) ? static_cast<int>(launcherNumber(rank, 0, kMost)) + 1 : 1;
  const int stated = exact ? static_cast<int>(launcherNumber(*size, 1, kMost)) : 0;
  const char* const shown = stated >= least ? *size : rank;
  return Launch{fmt::format("{}={}", shown, environmentText(shown)), std::max(stated, least),
                stated >= least, std::move(flavours)};
}

/// `srun --pty` gives its first task a terminal and a session. A later process in that session was
/// started by the task; the tasks of another `srun` inherit the variable but have no terminal.
bool underSlurmTerminal() {
  if (!isSet("SLURM_PTY_PORT") || ::getsid(0) == ::getpid()) return false;
  const int terminal = ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
  return terminal >= 0 && ::close(terminal) == 0;
}

/// Whether Slurm's variables are those of the batch script or shell that started this process.
bool inSlurmShell() {
  constexpr std::int64_t kFirstSpecialStep = 0xfffffff0;  // batch, extern and interactive
  if (isSet("SLURM_PROCID") && environmentText("SLURM_PROCID") != "0") return false;
  const char* const step = isSet("SLURM_STEP_ID") ? "SLURM_STEP_ID" : "SLURM_STEPID";
  if (!isSet(step)) return !isSet("SLURM_STEP_NUM_TASKS") || underSlurmTerminal();
  const auto id = static_cast<std::uint32_t>(launcherNumber(step, INT32_MIN, UINT32_MAX));
  return id >= kFirstSpecialStep || underSlurmTerminal();
}

}  // namespace

// Other launchers run inside Slurm's steps and pass its variables on, so theirs come first.
std::optional<Launch> findLaunch() {
  if (auto found = launchFrom({"OMPI_COMM_WORLD_SIZE"}, "OMPI_COMM_WORLD_RANK", {"openmpi"}))
    return found;
  if (auto found = launchFrom({"MV2_COMM_WORLD_SIZE"}, "MV2_COMM_WORLD_RANK", {"mpich"}))
    return found;
  const bool pmix = isSet("PMIX_RANK");
  const std::vector<std::string> mpichFirst{"mpich", "openmpi"};
  const std::vector<std::string> openMpiFirst{"openmpi", "mpich"};
  for (const char* rank : {"PALS_RANKID", "ALPS_APP_PE"}) {
    if (isSet(rank)) return launchFrom({"PMI_SIZE"}, rank, mpichFirst);
  }
  const bool hydra = isSet("MPI_LOCALNRANKS");
  const bool slurmsPmi = pmix ? environmentText("PMIX_NAMESPACE").starts_with("slurm")
                              : isSet("SLURM_JOB_ID") && isSet("PMI_JOBID");
  const bool shell = inSlurmShell();
  if (shell && slurmsPmi && !hydra) return std::nullopt;
  if (auto found = launchFrom({"PMI_SIZE"}, isSet("PMI_ID") ? "PMI_ID" : "PMI_RANK",
                              pmix && !hydra ? openMpiFirst : mpichFirst))
    return found;
  if (pmix && (!slurmsPmi || !isSet("SLURM_PROCID")))
    return launchFrom({}, "PMIX_RANK", openMpiFirst);
  if (shell) return std::nullopt;
  return launchFrom({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}, "SLURM_PROCID", openMpiFirst);
}

void Launch::check(int found, const std::string& flavour, const std::string& library) const {
  const bool doubtful = !exact && found == 1 && flavour != flavours.front();
  if (exact ? found == ranks : found >= ranks && !doubtful) return;
  const std::string started = exact       ? std::to_string(ranks)
                              : ranks > 1 ? fmt::format("at least {}", ranks)
                                          : "an unknown number of";
  throw Error(fmt::format(
      "a launcher started {} ranks ({}), but {} sees {}, so copies of the job could write the same "
      "files: use that MPI's own mpirun or srun --mpi=pmix, or choose the MPI with LATJIT_MPI. If "
      "this process is a job of its own, set LATJIT_MPI=off",
      started, evidence, library, found));
}

}  // namespace latjit::detail
