// Runs the messages of one kernel (codegen/plan/halo.h): packs each phase's faces in one launch,
// lets the transports move them, and leaves them where the boundary part reads them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "codegen/plan/halo.h"
#include "runtime/kernels/kernel.h"
#include "runtime/lattice/lattice.h"
#include "runtime/transports/transports.h"
#include "runtime/tuning/tuned_launch.h"

namespace latjit::detail {

class HaloExchange {
 public:
  /// Null if the kernel needs nothing from another rank.
  static std::unique_ptr<HaloExchange> make(Lattice& lattice, Kernel& kernel, Sites sites);

  /// Of all messages that a launch sends.
  std::size_t bytes(int members) const;
  /// Whether the interior runs by itself while the messages travel. If not, the boundary part takes
  /// all sites.
  bool overlaps() const { return overlaps_; }
  /// The part that takes most sites.
  Part mainPart() const { return overlaps_ && !meetsFirst_ ? Part::Interior : Part::Boundary; }
  /// Whether a bundle can hold what `run` does.
  bool queues() const;

  /// Finds the memory for so many members' messages. It may spill fields.
  void reserve(int members);
  /// Completes the arguments and exchanges the messages. Calls `interior` once, at the moment when
  /// it best hides them. Returns the seconds of packing, when profiling.
  double run(char* arguments, int members, const std::function<void()>& interior, WorkLog* log);
  /// Adds one run to the statistics.
  void count(int members) const;

 private:
  struct Face {
    const Halo* halo;
    int index;   // among the kernel's halos
    int groups;  // for one member
    int layerChunks;
    Parities parities;
    std::size_t memberBytes;  // of all its layers
    double sitesSent;

    int copies(int members) const { return halo->batched ? members : 1; }
    std::size_t bytes(int members) const;
    int sendingSide() const { return sideOf(halo->direction, -halo->sign); }
    int receivingSide() const { return sideOf(halo->direction, halo->sign); }
  };
  struct Phase {
    std::vector<Face> faces;
    const Code* packing = nullptr;
  };
  /// Where the messages of some number of members lie.
  struct Placement {
    struct Round {
      int groups;
      std::size_t bytes;
      std::unique_ptr<Exchange> carried;  // null if all are written directly
    };

    const Inbox* inbox;
    std::uint64_t turns;
    std::vector<HaloArgument> halos;
    std::vector<Round> rounds;  // for each phase
  };

  HaloExchange(Lattice& lattice, Kernel& kernel, Sites sites);
  void addFace(int index, Sites sites);
  std::size_t carriedBytes(int members) const;
  bool overlapPays() const;

  Lattice& lattice_;
  Kernel& kernel_;
  Neighbourhood& neighbours_;
  SiteOrder order_;  // of the lanes that run together
  HaloFrame frame_;
  std::vector<Phase> phases_;
  bool overlaps_ = false;
  /// The first direction's messages are direct and others are not, so the interior waits for those
  /// and takes whole rows of sites.
  bool meetsFirst_ = false;
  std::map<int, Placement> placements_;
};

}  // namespace latjit::detail
