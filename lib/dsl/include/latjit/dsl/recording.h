#pragma once

#include <latjit/detail/device_graph.h>
#include <latjit/detail/traced_function.h>

namespace latjit {

/// The statements of a block, fused, to be run many times without building them again; on a GPU as
/// one CUDA graph. Host values and the active members of batches are those of the time when it was
/// made, whereas fields and tables are read at each replay. A field that the block makes is new
/// each time. Reading anything on the host inside the block is an error, and so is a draw from the
/// global random state.
class Recording {
 public:
  /// Runs nothing.
  explicit Recording(const std::function<void()>& block)
      : function_(
            {}, {}, [&](const detail::Refs&, const detail::Refs&) { block(); },
            detail::TracedFunction::Memory::Kept) {}

  void replay() const { function_({}, {}); }

 private:
  detail::TracedFunction function_;
};

}  // namespace latjit
