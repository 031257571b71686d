// What the rest of the runtime must do about the statements that wait in the window (recorder.h).
#pragma once

namespace latjit::detail {

/// Runs them, but leaves a `fuse` block or a trace alone. Whatever may wait for another rank calls
/// this first, on any number of ranks, since that rank may need this one to run them.
void finishWaiting();

/// Forgets them, as the job is failing.
void dropWaiting();

/// Between these calls, which nest, statements do not wait unless they are in a `fuse` block.
void beginUndeferred();
void endUndeferred() noexcept;

}  // namespace latjit::detail
