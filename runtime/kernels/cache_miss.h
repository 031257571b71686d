// What to do about a kernel that is not in the cache and cannot be compiled here.
#pragma once

#include <string>
#include <vector>

#include "cache/kernel_store.h"
#include "codegen/emit/target.h"

namespace latjit::detail {

/// Leaves the description in `store`, or if that is read-only in a private folder elsewhere, and
/// returns a sentence that ends in the command that compiles it.
std::string arrangeRemedy(const cache::KernelStore& store, const std::string& description,
                          const Target& target);

/// The command that compiles every recorded kernel for a lattice on this grid of ranks.
std::string commandForLattice(const cache::KernelStore& store, const std::string& processor,
                              const std::vector<int>& extents, const std::vector<int>& grid);

}  // namespace latjit::detail
