#include "runtime/memory/field_memory.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include "runtime/lattice/lattice.h"

namespace latjit::detail {

Parities storedParities(const FieldTerm& field) {
  return field.lattice->map.order().evenOdd ? field.held : kBothParities;
}

void requireParities(const FieldTerm& field, Parities parities, const char* verb) {
  if ((parities & ~storedParities(field)) != 0) requireHeld(field, parities, verb);
}

void requireHeld(const FieldTerm& field, Parities parities, const char* verb) {
  if ((parities & ~field.held) == 0) return;
  const bool even = field.held == 1;
  throw Error(
      fmt::format("a field that holds only the {} sites is {} on {} sites: restrict the "
                  "statement to one parity with rb[0] or rb[1], or use a whole field, as a shift "
                  "along an odd extent needs",
                  even ? "even" : "odd", verb, even ? "odd" : "even"));
}

Parities paritiesOf(const Selection& sites) {
  const int parity = sites.partition == Partition::Parity ? sites.index : sites.parity;
  return parity < 0 ? kBothParities : 1 << parity;
}

void requireNoCodec(const FieldTerm& field, const char* access) {
  if (!field.encoded()) return;
  throw Error(fmt::format("{} was used on a field with a codec: use a plain field, and assign that",
                          access));
}

std::size_t storedBytes(const FieldTerm& field) {
  const SiteMap& map = field.lattice->map;
  return map.parityBytes(field.stored) *
         (map.order().evenOdd && field.held == kBothParities ? 2 : 1);
}

void releaseMemory(const Ref& field) {
  forEachMember(field, [](FieldTerm& member) { member.buffer.reset(); });
}

void refuseLost() {
  throw Error(
      "a field was used whose statement had waited and then failed, with an error that was "
      "caught: first assign to all of it again");
}

void makeWritable(FieldTerm& field, bool keepValues) {
  if (field.buffer.use_count() <= 1) return;
  Pool& pool = field.lattice->pool();
  const std::size_t bytes = field.buffer->bytes();
  auto own = std::make_shared<Buffer>(pool, bytes);
  if (keepValues) {
    pool.begin(2 * bytes);
    const char* const from = pool.use(*field.buffer, Use::Read);
    field.lattice->device().copy(pool.use(*own, Use::Overwrite), from, bytes);
  }
  field.buffer = std::move(own);
}

std::uintptr_t residentBase(FieldTerm& field, Use use) {
  Pool& pool = field.lattice->pool();
  if (!field.buffer) field.buffer = std::make_shared<Buffer>(pool, storedBytes(field));
  const auto start = reinterpret_cast<std::uintptr_t>(pool.use(*field.buffer, use));
  return storedParities(field) == paritiesOf(Sites::Odd) ? start - field.buffer->bytes() : start;
}

}  // namespace latjit::detail
