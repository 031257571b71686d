#pragma once

#include <latjit/detail/graph.h>

namespace latjit {

/// Means the statements of `block` in order, and plans them together and apart from all others,
/// even where statements do not wait. Reading a result on the host runs what has been collected so
/// far; use the reductions of `later::` to take several in one kernel and one copy to the host.
template <class Block>
void fuse(Block&& block) {
  detail::beginFusion();
  try {
    block();
  } catch (...) {
    detail::endFusion();
    throw;
  }
  detail::endFusion();
}

}  // namespace latjit
