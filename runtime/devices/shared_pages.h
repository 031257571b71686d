// Host memory that the processes of a node share. It has no name in any folder, so nothing is left
// behind by a job that is killed, and the size of /dev/shm does not limit it.
#pragma once

#include "runtime/devices/device.h"

namespace latjit::detail {

/// As their namesakes in `Device`.
void* allocateSharedPages(std::size_t bytes, SharedHandle& handle);
void* openSharedPages(const SharedHandle& handle, std::size_t bytes);

}  // namespace latjit::detail
