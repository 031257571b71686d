// What the rooms above may ask of the graph's leaves, without seeing how a field keeps its memory.
// A `field` here is no batch.
#pragma once

#include <latjit/detail/graph.h>

#include <compare>
#include <optional>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// The words of a host value, as kernels read them.
const char* hostWordsOf(const Term& value);

/// The geometry of a field or coordinate. A field has none until it is first used.
std::optional<Geometry> placeOf(const Term& leaf);
void setPlace(const Ref& field, const Geometry& geometry);

Parities heldParities(const Ref& field);
/// Those that it has memory for: both, if the order is lexicographic.
Parities storedParities(const Ref& field);
bool isCompressed(const Ref& field);

/// Throws unless the field stores these parities.
void requireReadable(const Ref& field, Parities parities);
/// Throws unless the fields of a formula hold all that it reads of them on these sites, where
/// kernels would not notice.
void requireReadable(const Ref& formula, const Selection& sites, const Geometry& geometry);
/// Exempts a field from that check: it is read under a mask, or was checked under another name.
void trustParities(const Ref& field);

/// Names the values that a field has after the statements so far, whether or not they have run. A
/// copy that shares memory has equal contents until either is written.
class Contents {
 public:
  explicit Contents(const Ref& field);

  /// Whether the field was never written, and so is zero. All such contents are equal.
  bool unwritten() const { return serial_ == 0; }
  bool operator==(const Contents&) const = default;
  std::strong_ordering operator<=>(const Contents&) const = default;

 private:
  std::uint64_t serial_;
};

}  // namespace latjit::detail
