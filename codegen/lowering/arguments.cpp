#include "codegen/lowering/arguments.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <bit>
#include <utility>

namespace latjit::detail {

Divisor::Divisor(int divisor) : value(divisor) {
  shift = 31 + static_cast<int>(std::bit_width(static_cast<unsigned>(divisor) - 1));
  multiplier = static_cast<std::uint32_t>(((std::uint64_t{1} << shift) + divisor - 1) / divisor);
}

int fieldArgumentBytes(bool batched) { return batched ? 8 * kMaxMembers : 8; }

int scalarArgumentBytes(SiteType type, bool batched) {
  return (type.bytes() * (batched ? kMaxMembers : 1) + 7) / 8 * 8;
}

int ArgumentLayout::halo(int index) const {
  return bytes + static_cast<int>(sizeof(HaloFrame) + index * sizeof(HaloArgument));
}

ArgumentLayout::ArgumentLayout(const Signature& signature) {
  const auto take = [&](int size) { return std::exchange(bytes, bytes + size); };
  for (const Slot& slot : signature.fields)
    fields.push_back(take(fieldArgumentBytes(slot.batched)));
  while (reductions.size() < signature.reductions.size()) {
    reductions.push_back(take(sizeof(ReductionArgument)));
  }
  for (const Slot& slot : signature.scalars) {
    scalars.push_back(take(scalarArgumentBytes(slot.type, slot.batched)));
  }
  if (halo(signature.shifts) > kMaxArgumentBytes) {
    throw Error(fmt::format(
        "a statement needs {} bytes of kernel arguments, and the limit is {}: keep its largest "
        "host value in a field instead",
        halo(signature.shifts), kMaxArgumentBytes));
  }
}

}  // namespace latjit::detail
