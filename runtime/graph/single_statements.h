// The statements of a window, each with the kernels that it would have if it had not waited.
#pragma once

#include <functional>
#include <span>

#include "runtime/launch/bound_program.h"

namespace latjit::detail {

class Lattice;

class SingleStatements {
 public:
  SingleStatements(Lattice& lattice, const BoundProgram& window);

  /// How many of them communicate with other ranks.
  std::int64_t collectives() const;
  /// Tells the cache of their kernels.
  void declare() const;
  void run(const std::function<void()>& beforeCollective) const;

 private:
  struct Single {
    int firstNode;
    std::span<const Node> nodes;
    bool collective;
  };

  BoundProgram onItsOwn(std::size_t number) const;
  /// For each statement, the slots that it is the last to use.
  std::vector<std::vector<int>> lastUses() const;

  Lattice& lattice_;
  const BoundProgram& window_;
  std::vector<Single> singles_;
};

}  // namespace latjit::detail
