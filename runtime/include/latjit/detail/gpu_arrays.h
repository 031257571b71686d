// Copies between fields and plain arrays in the memory of their GPU, for other libraries.
#pragma once

#include <latjit/detail/graph.h>

#include <memory>

namespace latjit::detail {

/// This rank's sites, in the field's own word. All distances are in bytes.
struct StridedArray {
  void* start;
  std::vector<std::int64_t> siteStrides;  // along each direction
  std::vector<std::int64_t> wordOffsets;  // within a site
};

// The field holds all sites and has no codec. Both return when the copy is complete.
void importFromGpu(const Ref& field, const StridedArray& array);
void exportToGpu(const Ref& field, const StridedArray& array);

/// CUDA's number for the geometry's GPU, and the stream on which the copies run.
int gpuOrdinal(const Geometry& geometry);
void* gpuStream(const Geometry& geometry);

/// Device memory that the pool does not know of. Any thread may free it.
std::shared_ptr<void> allocateBesidePool(const Geometry& geometry, std::size_t bytes);
/// Host memory from which `importSites` is fastest.
std::shared_ptr<void> allocateForImports(const Geometry& geometry, std::size_t bytes);

}  // namespace latjit::detail
