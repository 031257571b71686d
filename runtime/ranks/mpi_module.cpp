// The module that sees MPI. Its errors stay fatal, which ends the job with MPI's message.
#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "runtime/ranks/communicator.h"
#include "runtime/ranks/mpi_file.h"
#include "runtime/ranks/watchdog.h"

namespace latjit::detail {
namespace {

/// Calls `use(offset, count)` for pieces that an int can count.
template <class Use>
void inPieces(std::size_t total, std::size_t most, const Use& use) {
  for (std::size_t offset = 0; offset < total; offset += most) {
    use(offset, static_cast<int>(std::min(most, total - offset)));
  }
}

Waits* watchedWaits = nullptr;

/// Some libraries have no query, but take a GPU's addresses when a variable tells them to.
bool isToldOfGpus() {
  return std::ranges::any_of(std::array{"MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA"},
                             [](auto name) {
                               const char* const value = std::getenv(name);
                               return value != nullptr && std::strcmp(value, "1") == 0;
                             });
}

bool finalized() {
  int done = 0;
  MPI_Finalized(&done);
  return done != 0;
}

class PersistentRequests : public Exchange {
 public:
  PersistentRequests(MPI_Comm comm, const std::vector<Message>& sends,
                     const std::vector<Message>& receives) {
    const auto add = [&](const std::vector<Message>& messages, auto initialise) {
      for (const Message& message : messages) {
        inPieces(message.bytes, kPieceBytes, [&](std::size_t offset, int count) {
          initialise(message.data + offset, count, MPI_BYTE, message.peer, message.tag, comm,
                     &requests_.emplace_back());
        });
      }
    };
    add(receives, MPI_Recv_init);
    add(sends, MPI_Send_init);
  }
  PersistentRequests(const PersistentRequests&) = delete;
  PersistentRequests& operator=(const PersistentRequests&) = delete;
  ~PersistentRequests() override {
    if (finalized()) return;
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  /// One by one, since the pieces of a message match only in order.
  void start() override {
    for (MPI_Request& request : requests_) MPI_Start(&request);
  }
  void wait() override {
    const Watched watched(*watchedWaits);
    for (MPI_Request& request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

 private:
  std::vector<MPI_Request> requests_;
};

/// MPI's operations take no context, so the merge in progress stands here.
Communicator::Merge currentMerge = nullptr;

void mergeItems(void* from, void* into, int* count, MPI_Datatype* type) {
  int itemBytes = 0;
  MPI_Type_size(*type, &itemBytes);
  for (std::ptrdiff_t i = 0; i < *count; ++i) {
    currentMerge(static_cast<char*>(into) + i * itemBytes,
                 static_cast<char*>(from) + i * itemBytes);
  }
}

class MpiCommunicator : public Communicator {
 public:
  explicit MpiCommunicator(const int* fortranHandle) {
    int running = 0;
    MPI_Initialized(&running);
    ownsMpi = running == 0;
    int provided = 0;
    // These parts of Open MPI, which we do not use, leave files beside each file that is opened.
    if (ownsMpi) ::setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 0);
    if (ownsMpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_dup(fortranHandle != nullptr ? MPI_Comm_f2c(*fortranHandle) : MPI_COMM_WORLD, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(comm_, &failures_);
    MPI_Comm_rank(comm_, &rank);
    MPI_Comm_size(comm_, &size);
    MPI_Op_create(mergeItems, 1, &merge_);

    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    MPI_Get_library_version(version.data(), &length);
    library.assign(version.data(), std::strcspn(version.data(), ",\n"));
    std::ranges::replace(library, '\t', ' ');
    takesDevicePointers = isToldOfGpus();
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT || \
    defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000
    takesDevicePointers |= MPIX_Query_cuda_support() != 0;
#endif
  }

  void progress() override {
    int waiting = 0;
    if (!finalized()) MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &waiting, MPI_STATUS_IGNORE);
  }

  void barrier() override {
    const Watched watched(*watchedWaits);
    MPI_Barrier(comm_);
  }

  void broadcast(void* data, std::size_t bytes, int root) override {
    const Watched watched(*watchedWaits);
    inPieces(bytes, kPieceBytes, [&](std::size_t offset, int count) {
      MPI_Bcast(static_cast<char*>(data) + offset, count, MPI_BYTE, root, comm_);
    });
  }

  void gather(const void* mine, std::size_t bytes, void* all) override {
    const Watched watched(*watchedWaits);
    if (bytes * size <= kPieceBytes) {
      const auto count = static_cast<int>(bytes);
      MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, comm_);
      return;
    }
    std::memcpy(static_cast<char*>(all) + rank * bytes, mine, bytes);
    for (int root = 0; root < size; ++root)
      broadcast(static_cast<char*>(all) + root * bytes, bytes, root);
  }

  void mergeOnAll(void* items, std::size_t count, std::size_t itemBytes, Merge merge) override {
    const Watched watched(*watchedWaits);
    MPI_Datatype item{};
    MPI_Type_contiguous(static_cast<int>(itemBytes), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    currentMerge = merge;
    inPieces(count, kPieceBytes / itemBytes, [&](std::size_t first, int piece) {
      MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(items) + first * itemBytes, piece, item,
                    merge_, comm_);
    });
    MPI_Type_free(&item);
  }

  std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) override {
    return std::make_unique<PersistentRequests>(comm_, sends, receives);
  }

  std::unique_ptr<SharedFile> makeFile() override { return std::make_unique<MpiFile>(comm_); }

  bool allArriveWithin(double seconds) override {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    MPI_Request request{};
    MPI_Ibarrier(failures_, &request);
    int done = 0;
    while (done == 0 && std::chrono::steady_clock::now() < limit) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    return done != 0;
  }

  void abort(int status) override {
    if (!finalized()) MPI_Abort(comm_, status);
  }
  bool finished() const override { return finalized(); }
  void finish() override {
    if (ownsMpi && !finalized()) MPI_Finalize();
  }

 private:
  MPI_Comm comm_{};
  MPI_Comm failures_{};  // so that a failing rank never meets an ordinary collective call
  MPI_Op merge_{};
};

}  // namespace
}  // namespace latjit::detail

latjit::detail::Communicator* latjitMpiOpen(const int* fortranHandle,
                                            latjit::detail::Waits* waits) {
  latjit::detail::watchedWaits = waits;
  return new latjit::detail::MpiCommunicator(fortranHandle);
}
