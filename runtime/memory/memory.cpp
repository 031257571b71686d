#include <latjit/memory.h>
#include <unistd.h>

#include <climits>

#include "runtime/lattice/lattice.h"
#include "runtime/ranks/communicator.h"

namespace latjit {

std::size_t deviceMemory(const Geometry& geometry) {
  const detail::Lattice& lattice = *geometry.lattice();
  std::size_t bytes = lattice.pool().capacity();
  if (!lattice.device().info().gpu) {
    const auto installed =
        static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    bytes = std::min(bytes,
                     installed / std::max<std::size_t>(detail::nodePeers().memoryNodes.size(), 1));
  }
  const auto kibibytes = static_cast<int>(std::min<std::size_t>(bytes >> 10, INT_MAX));
  return static_cast<std::size_t>(leastOnAll(lattice.communicator(), kibibytes)) << 10;
}

}  // namespace latjit
