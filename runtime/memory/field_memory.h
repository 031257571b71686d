// A field's memory: which parities it has, and copy-on-write.
#pragma once

#include <cstdint>

#include "runtime/graph/terms.h"

namespace latjit::detail {

/// In lexicographic order every field stores all sites.
Parities storedParities(const FieldTerm& field);

/// Throws unless the field stores them. `verb` is "read" or "written".
void requireParities(const FieldTerm& field, Parities parities, const char* verb);

/// The same for the parities that the field holds, whichever it stores.
void requireHeld(const FieldTerm& field, Parities parities, const char* verb);

/// Those that a subset is known to lie within.
Parities paritiesOf(const Selection& sites);

/// Throws if the field is compressed, since `access` would round all its other sites again.
void requireNoCodec(const FieldTerm& field, const char* access);

std::size_t storedBytes(const FieldTerm& field);

/// Of a field or batch whose values nothing will read.
void releaseMemory(const Ref& field);

[[noreturn]] void refuseLost();
/// Throws if the field lacks the values that the program has given it.
inline void requireValues(const FieldTerm& field) {
  if (field.lost) [[unlikely]]
    refuseLost();
}

/// Gives the field other contents than any has had.
inline void noteWriting(FieldTerm& field) {
  static std::uint64_t last = 0;
  field.contents = ++last;
}

/// Gives the field memory that no copy shares, with its values if `keepValues`. This may be an
/// operation of the pool, so it comes before `Pool::begin`.
void makeWritable(FieldTerm& field, bool keepValues);

/// The device address at which the even sites are, or would be if the field had them.
std::uintptr_t residentBase(FieldTerm& field, Use use);

}  // namespace latjit::detail
