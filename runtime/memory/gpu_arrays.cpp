#include <fmt/format.h>
#include <latjit/detail/gpu_arrays.h>
#include <latjit/error.h>

#include "runtime/lattice/lattice.h"
#include "runtime/memory/reordering.h"
#include "runtime/memory/settled_fields.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

FieldTerm& plainOnGpu(FieldTerm& field) {
  if (field.lattice->device().info().gpu && field.held == kBothParities && !field.encoded())
    return field;
  throw InternalError("an array on the GPU was asked of a field that is not plain, or not there");
}

/// Devices outlive the program's objects.
std::shared_ptr<void> ownedBy(Device& device, void (Device::*release)(void*, std::size_t),
                              void* memory, std::size_t bytes) {
  return {memory, [&device, release, bytes](void* unused) {
            const Turn turn(Waiting{});
            (device.*release)(unused, bytes);
          }};
}

}  // namespace

void importFromGpu(const Ref& field, const StridedArray& array) {
  const Turn turn;
  FieldTerm& target = plainOnGpu(flushedField(field));
  reorderIntoField(target, array);
  target.lost = false;
}

void exportToGpu(const Ref& field, const StridedArray& array) {
  const Turn turn;
  reorderIntoArray(plainOnGpu(settledField(field)), array);
}

int gpuOrdinal(const Geometry& geometry) { return geometry.lattice()->device().info().ordinal; }

void* gpuStream(const Geometry& geometry) {
  const Turn turn;
  void* stream = nullptr;
  geometry.lattice()->device().onQueue(false, [&](void* own) { stream = own; });
  return stream;
}

std::shared_ptr<void> allocateBesidePool(const Geometry& geometry, std::size_t bytes) {
  const Turn turn;
  const Lattice& lattice = *geometry.lattice();
  return ownedBy(lattice.device(), &Device::release, lattice.pool().allocateOutside(bytes), bytes);
}

std::shared_ptr<void> allocateForImports(const Geometry& geometry, std::size_t bytes) {
  const Turn turn;
  Device& device = geometry.lattice()->device();
  if (void* const memory = device.allocateHost(bytes))
    return ownedBy(device, &Device::releaseHost, memory, bytes);
  throw Error(fmt::format("the host has no room for {}: free some memory, or use more ranks",
                          formatBytes(bytes)));
}

}  // namespace latjit::detail
