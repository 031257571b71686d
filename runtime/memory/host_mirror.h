// The host copy behind `field.elem(i)`. Whatever reads or writes a field's memory first calls one
// of the functions below, which cost one comparison if the field has no mirror.
//
// A program may keep a reference into a mirror. So its pages allow only what its state does, and a
// fault on them brings the state up, as a new call of `elem` would.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/graph/recorder.h"
#include "runtime/memory/field_memory.h"
#include "runtime/memory/mirror_pages.h"

namespace latjit::detail {

struct HostMirror {
  enum class State : std::uint8_t { Stale, Equal, Ahead };

  void become(State next);

  std::atomic<State> state = State::Stale;
  std::size_t siteBytes = 0;
  /// The numbers of the sites that the field holds.
  int first = 0;
  int last = 0;
  MirrorPages pages;
};

/// If an array that the runtime is given lies in a mirror. A fault on the runtime's own threads
/// would wait for their caller's turn.
void openMirrorAt(const void* address, HostMirror::State wanted);

void uploadMirror(FieldTerm& field);

inline void takeInMirror(FieldTerm& field) {
  if (field.mirror != nullptr && !recording()) [[unlikely]] {
    uploadMirror(field);
  }
}

inline void beforeReading(FieldTerm& field) {
  requireValues(field);
  takeInMirror(field);
}

inline void beforeWriting(FieldTerm& field) {
  if (field.mirror != nullptr && !recording()) [[unlikely]] {
    uploadMirror(field);
    field.mirror.load()->become(HostMirror::State::Stale);
  }
  noteWriting(field);
}

}  // namespace latjit::detail
