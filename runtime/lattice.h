// What a Geometry refers to: its extents and layout, and all that is remembered for it.
#pragma once

#include <latjit/detail/graph.h>

#include <map>
#include <memory>
#include <vector>

#include "runtime/machine.h"
#include "runtime/site_map.h"

namespace latjit::detail {

class Executor;

/// Throws unless the extents are within the limits.
void checkExtents(const std::vector<int>& extents);

class Lattice {
 public:
  Lattice(std::vector<int> extents, Backend backend);
  ~Lattice();

  Device& device() const { return *machine_.device; }
  Pool& pool() const { return machine_.pool; }
  Executor& executor() { return *executor_; }
  Target target() const;
  /// Such as "4x4x4x8".
  std::string name() const;

  const std::vector<int> extents;
  const Backend backend;
  const std::int64_t volume;

 private:
  Machine& machine_;

 public:
  const SiteMap map;
  /// These fields do not own the lattice, or it would never be freed.
  std::map<Ref (*)(const Geometry&), Ref> constantFields;
  std::map<std::pair<Partition, int>, Ref> guards;

 private:
  std::unique_ptr<Executor> executor_;
};

}  // namespace latjit::detail
