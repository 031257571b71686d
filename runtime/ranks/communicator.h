// The communication that the runtime needs. MPI provides it through a module that is opened at run
// time, one for Open MPI and one for MPICH and its kin. Sizes are not limited to 2^31 bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/ranks/shared_file.h"

namespace latjit {
class Geometry;
}

namespace latjit::detail {

/// The most that one call to MPI moves.
constexpr std::size_t kPieceBytes = 1 << 30;

struct Waits;

struct Message {
  char* data;
  std::size_t bytes;
  int peer;
  int tag;

  bool operator==(const Message&) const = default;
};

/// A set of sends and receives that can be run many times.
class Exchange {
 public:
  virtual ~Exchange() = default;
  virtual void start() = 0;
  virtual void wait() = 0;
};

class Communicator {
 public:
  /// Adds `from` to `into`. The order of merging must not matter.
  using Merge = void (*)(void* into, const void* from);

  virtual ~Communicator() = default;

  virtual void barrier() = 0;
  virtual void broadcast(void* data, std::size_t bytes, int root) = 0;
  /// `all` has room for `bytes` from every rank.
  virtual void gather(const void* mine, std::size_t bytes, void* all) = 0;
  virtual void mergeOnAll(void* items, std::size_t count, std::size_t itemBytes, Merge merge) = 0;
  virtual std::unique_ptr<Exchange> prepare(const std::vector<Message>& sends,
                                            const std::vector<Message>& receives) = 0;
  virtual std::unique_ptr<SharedFile> makeFile() = 0;
  /// Lets the library go on with messages that are under way.
  virtual void progress() {}

  /// Whether every other rank calls this too within that time.
  virtual bool allArriveWithin(double seconds) = 0;
  /// Stops every rank.
  virtual void abort(int status) = 0;
  /// Leaves the job in good order.
  virtual void finish() = 0;
  /// Whether this or the program has done so. Any thread may ask.
  virtual bool finished() const { return false; }

  int rank = 0;
  int size = 1;
  int node = 0;  // the first rank on this one's node
  std::string library = "none";
  bool ownsMpi = false;  // it initialised MPI, and so must finish it
  bool takesDevicePointers = false;
};

/// The smallest of the ranks' numbers.
int leastOnAll(Communicator& ranks, int number);

/// What `work` throws on the first rank on which it does, or "".
std::string firstComplaint(Communicator& ranks, const std::function<void()>& work);

// As their namesakes in <latjit/ranks.h>.
void together(Communicator& ranks, const std::function<void()>& work);
void onFirst(Communicator& ranks, const std::function<void()>& work);
std::string fromFirst(Communicator& ranks, const std::function<std::string()>& work);

/// That of the job if the geometry is split, or else this rank alone.
Communicator& ranksSharing(const Geometry& geometry);

/// That of the job, set up at first use.
Communicator& communicator();

/// Whether the program is linked with MPI, and so may call it itself.
bool programUsesMpi();

/// Sets it up with MPI even without mpirun, if there is any MPI.
void preferMpi();

/// For each rank on this node, in order, the memory node that it is bound to or -1; and this rank's
/// place among them.
struct NodePeers {
  std::vector<int> memoryNodes;
  int self = 0;
};
const NodePeers& nodePeers();

/// One rank, whose messages are copies.
std::unique_ptr<Communicator> makeLoneCommunicator();

}  // namespace latjit::detail

extern "C" {
/// Initialises MPI if need be. `fortranHandle` names a communicator, or is null for the world.
latjit::detail::Communicator* latjitMpiOpen(const int* fortranHandle, latjit::detail::Waits* waits);
}
