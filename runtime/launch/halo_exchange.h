// Runs the messages of one kernel (codegen/plan/halo.h): fills them with face kernels, moves them
// while the interior runs, and leaves them where the boundary part reads them.
//
// On a GPU they pass through pinned host memory on a queue beside the kernels, unless MPI takes
// device pointers.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codegen/plan/halo.h"
#include "runtime/kernels/kernel.h"
#include "runtime/lattice/lattice.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {

class HaloExchange {
 public:
  /// Null if the kernel needs nothing from another rank.
  static std::unique_ptr<HaloExchange> make(Lattice& lattice, Kernel& kernel, Sites sites);

  /// Of device memory, for all messages in both directions.
  std::size_t bytes(int members) const;
  bool hasInterior() const;

  /// Completes the arguments and exchanges the messages in `memory`, which has `bytes(members)`.
  /// Calls `interior` once, at the moment when it best hides them. Returns the face kernels'
  /// seconds, when profiling.
  double run(char* arguments, char* memory, int members, const std::function<void()>& interior);

 private:
  struct Face {
    const Halo* halo;
    int index;  // among the kernel's halos
    const Code* code;
    int groups;  // for one member
    Parities parities;
    std::size_t memberBytes;  // of all its layers
    double sitesSent;
  };
  struct Phase {
    std::vector<Face> faces;
    std::vector<Message> sends;
    std::vector<Message> receives;
    std::unique_ptr<Exchange> requests;  // for those messages
  };

  HaloExchange(Lattice& lattice, Kernel& kernel, Sites sites);
  void addFace(int index, Sites sites);
  void prepareRequests(Phase& phase, char* send, char* receive, int members) const;
  static std::size_t bytesOf(const Face& face, int members);

  Lattice& lattice_;
  Kernel& kernel_;
  SiteOrder order_;  // of the lanes that run together
  HaloFrame frame_;
  std::vector<Phase> phases_;
};

}  // namespace latjit::detail
