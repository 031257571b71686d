// What the ranks settle about the cache when a lattice is made. Loading a kernel is never
// collective, so this is the only place where they talk about it.
#pragma once

#include <vector>

#include "codegen/emit/target.h"
#include "runtime/devices/device.h"

namespace latjit::detail {

/// The vector width to lay a rank's box out for: the device's, unless nothing can be compiled and
/// the cache holds more kernels for the one-lane order. Collective if `grid` has several ranks.
int usableVectorBytes(const DeviceInfo& device, const std::vector<int>& box,
                      const std::vector<int>& grid);

/// The first rank reads the binaries of `target` and of its parts, and the tuning results, and the
/// others keep copies in memory. Collective.
void shareCache(const Target& target);

}  // namespace latjit::detail
