// What a Geometry refers to: its extents, this rank's share and layout, and all that is remembered
// for it.
#pragma once

#include <latjit/detail/graph.h>

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runtime/lattice/site_map.h"
#include "runtime/machine.h"

namespace latjit::detail {

class Communicator;
class Executor;

/// Throws unless the extents of a whole lattice are within the limits.
void checkExtents(const std::vector<int>& extents);

/// The steps of running a kernel. Only a benchmark turns any off, to time the rest.
struct Stages {
  bool exchange = true;
  bool interior = true;  // or the whole kernel, if it has no messages
  bool boundary = true;
};

class Lattice {
 public:
  Lattice(std::vector<int> extents, Backend backend, const Decomposition& decomposition);
  /// The parent, extended.
  Lattice(const std::shared_ptr<Lattice>& parent, int layers);
  ~Lattice();

  PatientDevice& device() const { return *machine_.device; }
  Pool& pool() const { return machine_.pool; }
  Executor& executor() { return *executor_; }
  /// Among the ranks that share this lattice.
  Communicator& communicator() const { return lone_ ? *lone_ : sharedCommunicator(); }
  bool distributed() const { return localVolume != volume; }
  int layers() const { return map.frame().layers.value; }
  /// Of a site of the whole lattice. Its layer does not count.
  int parityOf(std::span<const int> site) const;
  int neighbour(int direction, int sign) const;

  Target target() const;
  /// Such as "4x4x4x8".
  std::string name() const;

  const std::vector<int> extents;
  const Backend backend;
  const std::int64_t volume;
  const std::vector<int> grid;
  const std::vector<int> localExtents;
  const std::int64_t localVolume;
  const std::vector<int> origin;
  /// 1 for each direction whose shifts go through messages.
  const Extents split;
  const std::shared_ptr<Lattice> parent;  // if it is extended
  std::map<int, std::weak_ptr<Lattice>> extensions;

 private:
  Machine& machine_;

 public:
  const SiteMap map;
  Stages stages;
  /// These fields do not own the lattice, or it would never be freed.
  std::map<Ref (*)(const Geometry&), Ref> constantFields;
  std::map<std::pair<Partition, int>, Ref> guards;
  std::map<Partition, std::shared_ptr<void>> siteTables;  // of the sets that every geometry has
  std::vector<int> siteNumbers;                           // made when `elem` first needs them

 private:
  static Communicator& sharedCommunicator();
  void shareDevice() const;

  std::unique_ptr<Communicator> lone_;  // if each of several ranks has the whole lattice
  std::unique_ptr<Executor> executor_;
};

}  // namespace latjit::detail
