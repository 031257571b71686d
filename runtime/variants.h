// Which variants of a kernel a machine may want, and which can stand in for one another.
#pragma once

#include <string>
#include <vector>

#include "codegen/target.h"

namespace latjit::detail {

/// The processor that kernels are compiled for, from a name such as "sm_90", "x86-64-v3", "znver4"
/// or "native". Throws, with the choices, for any other.
std::string processorNamed(const std::string& name);
bool isGpu(const std::string& processor);

/// What the cache remembers of a target: the processor, and the least extents that are laid out in
/// its site order. Such as "x86-64-v3.2x4x4x4".
std::string requestFor(const Target& target);

/// The site orders that a kernel with these requests may be wanted in on `processor`. For requests
/// with as many dimensions as `lattice`, that is its order. For the others it is the order of large
/// lattices, and the very order that was asked for if it tells what this processor would choose.
std::vector<SiteOrder> wantedOrders(const std::vector<std::string>& requests,
                                    const std::string& processor, const std::vector<int>& lattice);

/// Other targets whose binaries run where `target`'s do, best first: on the GPU, those for the same
/// major capability and a lower minor, and with `eitherCompiler` the other compiler's.
std::vector<Target> substitutesFor(const Target& target, bool eitherCompiler);

}  // namespace latjit::detail
