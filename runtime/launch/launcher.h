// Launches one kernel on one set of sites of one lattice: makes its operands resident, fills its
// arguments, and exchanges its messages.
#pragma once

#include <optional>
#include <span>

#include "codegen/plan/planner.h"
#include "runtime/kernels/kernel.h"
#include "runtime/launch/accumulators.h"
#include "runtime/profile/operations.h"
#include "runtime/tuning/tuned_launch.h"

namespace latjit::detail {

class HaloExchange;
class Launcher;

/// What a run did, so that it can be repeated without looking anything up.
struct LaunchLog {
  struct Launch {
    Launcher* launcher;
    int members;
  };

  std::vector<Launch> launches;
  WorkLog work;
  bool complete = true;  // nothing was timed, and the host waited for no message
};

class Launcher {
 public:
  Launcher(Lattice& lattice, Kernel& kernel, Sites sites);
  ~Launcher();

  void run(const Step& step, const BoundProgram& bound, Accumulators& accumulators, LaunchLog* log);
  void declare();
  Kernel& kernel() const { return kernel_; }

  /// Whether a logged launch may be repeated, which it may not if the tuner wants to time the next.
  bool mayRepeat(int members) { return tunedFor(members).mayRepeat(); }
  void countRepeat(int members);

 private:
  /// Loads the kernel. That waits until the first launch, since a plain copy may never need it.
  void prepare(const Step& step, const BoundProgram& bound);
  TunedLaunch& tunedFor(int members);
  /// The device memory that the operands take for this many members.
  std::size_t residentBytes(const Step& step, const BoundProgram& bound, int members) const;
  /// How many members one launch takes. With messages, all ranks agree on it.
  int membersPerLaunch(int total, const std::function<std::size_t(int)>& bytesFor);
  Target mainTarget() const;
  void bindFields(const Step& step, const BoundProgram& bound, std::span<const int> members,
                  char* arguments) const;
  void bindScalars(const Step& step, const BoundProgram& bound, std::span<const int> members,
                   char* arguments) const;
  /// Tells the profile's open operation what a launch reads and writes.
  void countOperands(const Step& step, const BoundProgram& bound,
                     std::span<const int> members) const;
  FieldTraffic trafficOf(const Step& step, const BoundProgram& bound, std::size_t field) const;
  double flops(int members) const;
  void launch(char* arguments, int members, int mostWorkers, LaunchLog* log);

  Lattice& lattice_;
  Kernel& kernel_;
  Sites sites_;
  Frame frame_;
  int groups_ = 0;  // for one member
  double siteCount_ = 0;
  double sharedBytes_ = 0;
  double memberBytes_ = 0;
  std::array<std::optional<TunedLaunch>, 2> tuned_;  // for few members and for many
  bool prepared_ = false;
  std::unique_ptr<HaloExchange> halos_;  // null if nothing crosses ranks
  const Code* boundary_ = nullptr;
  std::map<std::pair<int, std::size_t>, int> agreedMembers_;  // by batch size and pool size
  bool declared_ = false;
};

}  // namespace latjit::detail
