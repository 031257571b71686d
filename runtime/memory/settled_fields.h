// A field as anything outside a statement must see it: after all that is pending.
#pragma once

#include "runtime/graph/observer.h"
#include "runtime/graph/recorder.h"
#include "runtime/memory/field_memory.h"
#include "runtime/memory/host_mirror.h"

namespace latjit::detail {

inline FieldTerm& flushedField(const Ref& field) {
  if (observer != nullptr) observer->hostUses(field);
  flush();
  geometryOf(field);
  takeInMirror(asField(field));
  return asField(field);
}

/// The same for reading.
inline FieldTerm& settledField(const Ref& field) {
  requireValues(flushedField(field));
  return asField(field);
}

}  // namespace latjit::detail
