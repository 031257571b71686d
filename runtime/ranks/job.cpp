// Joins the job: finds out whether and under which MPI this process runs.
#include <dlfcn.h>
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/ranks/communicator.h"
#include "runtime/ranks/modules.h"
#include "runtime/ranks/placement.h"
#include "runtime/settings.h"
#include "runtime/shared_library.h"

namespace latjit::detail {
namespace {

/// Long enough for ranks that meet the same error to meet each other.
constexpr double kFailureWaitSeconds = 2;

Communicator* joined = nullptr;
bool leavingTogether = false;

NodePeers& peers() {
  static auto* const instance = new NodePeers{{-1}};
  return *instance;
}

int environmentNumber(const char* variable) { return std::atoi(environmentText(variable).c_str()); }

/// How many ranks the launcher started; 0 without one.
int launchedRanks() {
  const int direct =
      std::max(environmentNumber("OMPI_COMM_WORLD_SIZE"), environmentNumber("PMI_SIZE"));
  const int bySlurm = environmentNumber("SLURM_STEP_NUM_TASKS");
  return direct != 0 ? direct : bySlurm > 1 ? bySlurm : 0;
}

bool programHasMpi() { return ::dlsym(RTLD_DEFAULT, "MPI_Initialized") != nullptr; }

/// The program's own MPI if it has one, else the launcher's, else any.
std::vector<std::string> flavours(const std::string& asked) {
  if (!asked.empty()) return {asked};
  if (programHasMpi()) return {::dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? "openmpi" : "mpich"};
  if (environmentNumber("OMPI_COMM_WORLD_SIZE") != 0) return {"openmpi"};
  if (environmentNumber("PMI_SIZE") != 0) return {"mpich"};
  return {"openmpi", "mpich"};
}

std::string modulePath(const std::string& flavour) {
  return fmt::format("{}/liblatjit_{}.so",
                     SharedLibrary::folderOf(reinterpret_cast<void*>(&communicator)), flavour);
}

SharedLibrary openModule(const std::string& asked) {
  std::vector<std::string> candidates = flavours(asked);
  std::ranges::transform(candidates, candidates.begin(), modulePath);
  return {candidates,
          "install that MPI's development files (Debian: libopenmpi-dev or libmpich-dev) and build "
          "latjit again, or start without mpirun"};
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

void meetNodePeers() {
  struct Peer {
    std::array<char, 256> host;
    int memoryNode;
  } mine{{}, memoryNodeOfProcess()};
  ::gethostname(mine.host.data(), mine.host.size() - 1);
  std::vector<Peer> all(joined->size);
  joined->gather(&mine, sizeof mine, all.data());
  peers().memoryNodes.clear();
  for (int rank = 0; rank < joined->size; ++rank) {
    if (rank == joined->rank) peers().self = static_cast<int>(peers().memoryNodes.size());
    if (all[rank].host == mine.host) peers().memoryNodes.push_back(all[rank].memoryNode);
  }
}

void takeOverProcess() {
  ::on_exit(leaveJob, nullptr);
  if (environmentText("OMP_NUM_THREADS").empty()) {
    const auto share = std::thread::hardware_concurrency() / peers().memoryNodes.size();
    omp_set_num_threads(std::clamp(static_cast<int>(share), 1, omp_get_max_threads()));
  }
  const bool quiet = environmentChoice("LATJIT_OUTPUT", {"first", "all"}) != "all";
  if (joined->rank != 0 && quiet && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw Error("cannot silence the output of a rank: set LATJIT_OUTPUT=all");
  }
}

void join(const int* fortranHandle, bool wanted) {
  const std::string asked = environmentChoice("LATJIT_MPI", {"openmpi", "mpich", "off"});
  const int launched = launchedRanks();
  const bool needed = fortranHandle != nullptr || launched > 1 || programRunsMpi();
  std::optional<SharedLibrary> module;
  try {
    if (asked != "off" && (needed || wanted)) module = openModule(asked);
  } catch (const Error&) {
    if (needed) throw;
  }
  if (!module) {
    joined = makeLoneCommunicator().release();
    return;
  }
  decltype(latjitMpiOpen)* open = nullptr;
  module->bind(open, "latjitMpiOpen");
  joined = open(fortranHandle);
  if (joined->ownsMpi && launched > 1 && joined->size != launched) {
    throw Error(
        fmt::format("the launcher started {} ranks, but {} sees {}: use that MPI's own "
                    "mpirun, or choose the MPI with LATJIT_MPI",
                    launched, joined->library, joined->size));
  }
  meetNodePeers();
  if (joined->ownsMpi) takeOverProcess();
}

}  // namespace

Communicator& communicator() {
  if (joined == nullptr) join(nullptr, false);
  return *joined;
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
  std::fflush(nullptr);
  detail::Communicator* const job = detail::joined;
  detail::leavingTogether = job == nullptr || job->allArriveWithin(detail::kFailureWaitSeconds);
  if (!detail::leavingTogether) {
    fmt::print(stderr, "{} (on rank {} of {})\n", message, job->rank, job->size);
    job->abort(status);
  } else if (job == nullptr || job->rank == 0) {
    fmt::print(stderr, "{}\n", message);
  }
  if (job != nullptr) job->barrier();  // the launcher stops all ranks once one has gone
  std::exit(status);
}

}  // namespace latjit
