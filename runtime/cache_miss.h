// What to do about a kernel that is not in the cache and cannot be compiled here.
#pragma once

#include <string>

#include "cache/kernel_store.h"
#include "codegen/target.h"

namespace latjit::detail {

/// Leaves the description in `store`, or if that is read-only in a private folder elsewhere, and
/// returns a sentence that ends in the command that compiles it.
std::string arrangeRemedy(const cache::KernelStore& store, const std::string& description,
                          const Target& target);

}  // namespace latjit::detail
