// Joins the job: finds out whether and under which MPI this process runs.
#include <dlfcn.h>
#include <fmt/format.h>
#include <latjit/detail/job_scope.h>
#include <latjit/error.h>
#include <latjit/ranks.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include "runtime/graph/waiting.h"
#include "runtime/process/cores.h"
#include "runtime/process/settings.h"
#include "runtime/process/shared_library.h"
#include "runtime/ranks/communicator.h"
#include "runtime/ranks/launch.h"
#include "runtime/ranks/modules.h"
#include "runtime/ranks/placement.h"
#include "runtime/ranks/watchdog.h"

namespace latjit::detail {
namespace {

/// Long enough for ranks that meet the same error to meet each other.
constexpr double kFailureWaitSeconds = 2;
/// The same if the first rank saves the finished results before it comes.
constexpr double kRegroupWaitSeconds = 30;

Communicator* joined = nullptr;
bool leavingTogether = false;

NodePeers& peers() {
  static auto* const instance = new NodePeers{{-1}};
  return *instance;
}

bool programHasMpi() { return ::dlsym(RTLD_DEFAULT, "MPI_Initialized") != nullptr; }
bool hadMpiBeforeJoining = false;  // latjit's own MPI may make its symbols global

/// The program's own MPI if it has one, else the launcher's, else any.
std::vector<std::string> flavours(const std::string& asked, const std::optional<Launch>& launch) {
  if (!asked.empty()) return {asked};
  if (programHasMpi()) return {::dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? "openmpi" : "mpich"};
  return launch ? launch->flavours : std::vector<std::string>{"openmpi", "mpich"};
}

std::string modulePath(const std::string& flavour) {
  return fmt::format("{}/liblatjit_{}.so",
                     SharedLibrary::folderOf(reinterpret_cast<void*>(&communicator)), flavour);
}

/// The first of these flavours that loads.
std::pair<std::string, SharedLibrary> openModule(const std::vector<std::string>& choices,
                                                 const std::string& reason) {
  std::string complaint;
  for (const std::string& flavour : choices) {
    try {
      return {flavour, SharedLibrary({modulePath(flavour)},
                                     "install that MPI's development files (Debian: libopenmpi-dev "
                                     "or libmpich-dev) and build latjit again")};
    } catch (const Error& error) {
      if (complaint.empty()) complaint = error.what();
    }
  }
  throw Error(
      fmt::format("{} needs MPI, which cannot be loaded: {}. If this process is a job of "
                  "its own, set LATJIT_MPI=off",
                  reason, complaint));
}

bool programRunsMpi() {
  using Query = int(int*);
  auto* const initialized = reinterpret_cast<Query*>(::dlsym(RTLD_DEFAULT, "MPI_Initialized"));
  int running = 0;
  if (initialized != nullptr) initialized(&running);
  return running != 0;
}

/// A rank that ends badly must not leave the others waiting.
void leaveJob(int status, void* /*unused*/) {
  std::fflush(nullptr);
  if (status != 0 && !leavingTogether) joined->abort(status);
  joined->finish();
}

/// Returns the cores that each rank on this node may use.
std::vector<cpu_set_t> meetNodePeers() {
  struct Peer {
    std::array<char, 256> host;
    int memoryNode;
    cpu_set_t cores;
  } mine{{}, memoryNodeOfProcess(), allowedCores()};
  if (environmentText("LATJIT_NODE").copy(mine.host.data(), mine.host.size() - 1) == 0)
    ::gethostname(mine.host.data(), mine.host.size() - 1);
  std::vector<Peer> all(joined->size);
  joined->gather(&mine, sizeof mine, all.data());
  joined->node = static_cast<int>(std::ranges::find(all, mine.host, &Peer::host) - all.begin());
  peers().memoryNodes.clear();
  std::vector<cpu_set_t> cores;
  for (int rank = 0; rank < joined->size; ++rank) {
    if (rank == joined->rank) peers().self = static_cast<int>(peers().memoryNodes.size());
    if (all[rank].host != mine.host) continue;
    peers().memoryNodes.push_back(all[rank].memoryNode);
    cores.push_back(all[rank].cores);
  }
  return cores;
}

void takeOverProcess(int cores) {
  ::on_exit(leaveJob, nullptr);
  if (environmentText("OMP_NUM_THREADS").empty())
    omp_set_num_threads(std::min(cores, omp_get_max_threads()));
  const bool quiet = environmentChoice("LATJIT_OUTPUT", {"first", "all"}) != "all";
  if (joined->rank != 0 && quiet && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw Error("cannot silence the output of a rank: set LATJIT_OUTPUT=all");
  }
}

void join(const int* fortranHandle, bool wanted) {
  hadMpiBeforeJoining = programHasMpi();
  const std::string asked = environmentChoice("LATJIT_MPI", {"openmpi", "mpich", "off"});
  const bool heedsLauncher = asked != "off" && fortranHandle == nullptr;
  const std::optional<Launch> launch = heedsLauncher ? findLaunch() : std::nullopt;
  const bool launched = launch && launch->needsMpi();
  const bool needed = launched || programRunsMpi();
  const std::vector<std::string> choices = flavours(asked, launch);
  std::optional<std::pair<std::string, SharedLibrary>> module;
  try {
    if (asked != "off" && (needed || wanted))
      module = openModule(choices, launched ? "a job with " + launch->evidence : "this program");
  } catch (const Error&) {
    if (needed) throw;
  }
  if (!module) {
    joined = makeLoneCommunicator().release();
    return;
  }
  decltype(latjitMpiOpen)* open = nullptr;
  module->second.bind(open, "latjitMpiOpen");
  std::unique_ptr<Communicator> job(open(fortranHandle, &processWaits));
  if (launched) launch->check(job->size, module->first, job->library);
  joined = job.release();
  const std::vector<cpu_set_t> cores = meetNodePeers();
  if (joined->ownsMpi) takeOverProcess(shareOfCores(cores, peers().self));
  if (joined->size > 1) startWatchdog(*joined);
}

void failAlone(const std::string& message, int status) {
  fmt::print(stderr, "{} (on rank {} of {})\n", message, joined->rank, joined->size);
  joined->abort(status);
}

}  // namespace

Communicator& communicator() {
  if (joined == nullptr) join(nullptr, false);
  return *joined;
}

bool programUsesMpi() {
  communicator();
  return hadMpiBeforeJoining;
}

void preferMpi() {
  if (joined != nullptr && joined->library != "none") return;
  delete std::exchange(joined, nullptr);
  join(nullptr, true);
}

std::vector<std::string> installedMpiModules() {
  std::vector<std::string> found{"openmpi", "mpich"};
  std::erase_if(found,
                [](const auto& one) { return ::access(modulePath(one).c_str(), R_OK) != 0; });
  return found;
}

void regroupAfter(const std::string& error) {
  dropWaiting();
  if (!communicator().allArriveWithin(kRegroupWaitSeconds)) failAlone("latjit: " + error, 1);
  const std::vector<std::string> errors = Ranks::gather(error);
  const auto isShared = [&](const std::string& other) { return errors[0].starts_with(other); };
  if (!std::ranges::all_of(errors, isShared)) Ranks::fail("latjit: " + error);
}

const NodePeers& nodePeers() {
  communicator();
  return peers();
}

}  // namespace latjit::detail

namespace latjit {

void Ranks::useCommunicator(int fortranHandle) {
  if (detail::joined != nullptr) {
    throw Error("Ranks::useCommunicator was called after latjit had started: call it first");
  }
  if (!detail::programRunsMpi()) {
    throw Error("Ranks::useCommunicator was called before MPI_Init: initialise MPI first");
  }
  detail::join(&fortranHandle, true);
}

void Ranks::fail(const std::string& message, int status) {
  detail::dropWaiting();
  std::fflush(nullptr);
  detail::Communicator* const job = detail::joined;
  detail::leavingTogether = job == nullptr || job->allArriveWithin(detail::kFailureWaitSeconds);
  if (!detail::leavingTogether) {
    detail::failAlone(message, status);
  } else if (job == nullptr || job->rank == 0) {
    fmt::print(stderr, "{}\n", message);
  }
  if (job != nullptr) job->barrier();  // the launcher stops all ranks once one has gone
  std::exit(status);
}

}  // namespace latjit
