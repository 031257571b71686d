// A field's memory: which parities it has, and copy-on-write.
#pragma once

#include <cstdint>

#include "runtime/terms.h"

namespace latjit::detail {

/// In lexicographic order every field stores all sites.
Parities storedParities(const FieldTerm& field);

/// Throws unless the field stores them. `verb` is "read" or "written".
void requireParities(const FieldTerm& field, Parities parities, const char* verb);

/// Throws if the field is compressed, since `access` would round all its other sites again.
void requireNoCodec(const FieldTerm& field, const char* access);

std::size_t storedBytes(const FieldTerm& field);

/// Gives the field memory that no copy shares, with its values if `keepValues`. This may be an
/// operation of the pool, so it comes before `Pool::begin`.
void makeWritable(FieldTerm& field, bool keepValues);

/// The device address at which the even sites are, or would be if the field had them.
std::uintptr_t residentBase(FieldTerm& field, Use use);

}  // namespace latjit::detail
