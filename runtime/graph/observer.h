// Lets a tape see what happens to fields, and take statements over. Whatever reads, writes or
// copies a field asks the observer first, if there is one.
#pragma once

#include <latjit/detail/graph.h>

namespace latjit::detail {

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // Each of these returns true, or a field, if it has done the work in the runtime's place.
  virtual bool assign(const Ref& target, const Ref& value, const Selection& sites) = 0;
  virtual bool swap(const Ref& a, const Ref& b) = 0;
  virtual bool setCodec(const Ref& field, Codec codec) = 0;
  virtual Ref copy(const Ref& field) = 0;

  /// The host is about to reduce the expression, or to read or write the field.
  virtual void hostUses(const Ref& value) = 0;
};

inline Observer* observer = nullptr;

/// A move whose source still exists becomes a copy now, before the meaning of a copy changes.
void separateMovedFields();

/// Runs the statements that have been collected, before the host touches fields. Throws inside a
/// recording.
void flush();

/// Ends the program that is being collected. In a recording, the next one begins.
void cutWindow();

/// Whether a `fuse` block is open.
bool fusing();

}  // namespace latjit::detail
