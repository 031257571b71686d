// Numbers the fields, geometries and subsets that a tape meets, in the order in which it does. Two
// runs of the same code thus give the same instructions, whatever fields they work on.
#pragma once

#include <map>

#include "frame.h"

namespace latjit::detail::tape {

class Numbering {
 public:
  /// A new field that only names a value. Its slot starts empty.
  Ref newName(SiteType type, const Geometry& geometry, Parities held, Codec codec = {});
  /// The same for a value that exists.
  Ref nameFor(const Ref& value);

  /// Any leaf that is no name is its own value.
  int slotOf(const Ref& leaf);
  Ref valueOf(const Ref& leaf) { return frame.slots[slotOf(leaf)]; }
  int numberOf(const Geometry& geometry);
  int numberOf(const Selection& subset);
  FlatFormula flat(const Ref& formula);

  /// Of all that can be asked of the leaves, but for their values.
  const Description& description() const { return description_; }

  Frame frame;

 private:
  std::map<std::pair<const void*, int>, int> slots_;  // a coordinate by its lattice and direction
  Refs leaves_;
  Description description_;
};

/// A field of zeros that is stored like another.
Ref emptyLike(const Ref& field);

}  // namespace latjit::detail::tape
