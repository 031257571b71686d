// Keeps values out of a packing that cannot hold them. The test is the same for all: a value must
// come back from being encoded and decoded, to the rounding of what is stored.
#pragma once

#include <latjit/detail/graph.h>

#include <vector>

namespace latjit::detail {

/// Comes before an assignment to a field or batch whose packing is not Full. If the value does not
/// fit, a target that only has its codec from being a copy becomes plain, and any other is refused.
/// `whole` says that `sites` are all that the target holds.
void admitToPacking(const Ref& target, const Ref& value, const Selection& sites, bool whole);

/// Throws unless the codec can hold the values of the field, on these sites.
void requireFit(const Ref& field, Codec codec, const Selection& sites);

/// A recording cannot wait for the test, so each replay ends by reading its outcome.
struct RecordedFitTest {
  /// Waits for the device, and throws if the value did not fit.
  void require() const;

  Ref misfits;  // a table with an entry for each member
  std::vector<int> members;
  Codec codec;
};

/// Those that have been recorded since the last call.
std::vector<RecordedFitTest> takeRecordedFitTests();

}  // namespace latjit::detail
