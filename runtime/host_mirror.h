// The host copy behind `field.elem(i)`. Whatever reads or writes a field's memory first calls one
// of the functions below, which cost one comparison if the field has no mirror.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/recorder.h"

namespace latjit::detail {

struct HostMirror {
  enum class State : std::uint8_t { Stale, Equal, Ahead };

  std::atomic<State> state = State::Stale;
  std::size_t siteBytes = 0;
  /// The numbers of the sites that the field holds.
  int first = 0;
  int last = 0;
  std::vector<char> bytes;
};

/// Guards what host loops make at first use, since their threads may ask together.
std::mutex& hostLoopMutex();

void uploadMirror(FieldTerm& field);

inline void beforeReading(FieldTerm& field) {
  if (field.mirror != nullptr && !recording()) [[unlikely]] {
    uploadMirror(field);
  }
}

inline void beforeWriting(FieldTerm& field) {
  if (field.mirror != nullptr && !recording()) [[unlikely]] {
    uploadMirror(field);
    field.mirror.load()->state = HostMirror::State::Stale;
  }
}

}  // namespace latjit::detail
