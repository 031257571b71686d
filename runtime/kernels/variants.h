// Which variants of a kernel a machine may want, and which can stand in for one another.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/emit/target.h"

namespace latjit::detail {

/// Every extent of a lattice that is laid out as large ones are.
inline constexpr int kLargeExtent = 64;
/// The vector width that gives a CPU's one-lane site order, which fits any box. Lattices of
/// `kFallbackDimensions` fall back on it where their own order cannot be had.
inline constexpr int kOneLaneBytes = 4;
inline constexpr std::size_t kFallbackDimensions = 4;

/// The processor that kernels are compiled for, from a name such as "sm_90", "x86-64-v3", "grace"
/// or "native". Throws, with the choices, for any other.
std::string processorNamed(const std::string& name);
bool isGpu(const std::string& processor);

/// What the cache remembers of a target: the processor, and the least extents that are laid out in
/// its site order. Such as "x86-64-v3.2x4x4x4".
std::string requestFor(const Target& target);

/// The site orders that a kernel with these requests may be wanted in on `processor`. For requests
/// with as many dimensions as `box`, that is its order. For the others it is the order of large
/// lattices, the fallback, and the very order that was asked for if it tells what this processor
/// would choose.
std::vector<SiteOrder> wantedOrders(const std::vector<std::string>& requests,
                                    const std::string& processor, const std::vector<int>& box);

/// Other targets whose binaries run where `target`'s do, best first: on the GPU, those for the same
/// major capability and a lower minor, and with `eitherCompiler` the other compiler's.
std::vector<Target> substitutesFor(const Target& target, bool eitherCompiler);

}  // namespace latjit::detail
