// What the rest of the runtime must do about the statements that wait in the window (recorder.h).
#pragma once

#include <cstdint>

namespace latjit::detail {

/// Runs them, but leaves a `fuse` block or a trace alone. Whatever may wait for another rank calls
/// this first, on any number of ranks, since that rank may need this one to run them.
void finishWaiting();

/// Forgets them, as the job is failing.
void dropWaiting();

/// Statements do not wait in an `Undeferred` scope, nor in a `Job` outside its operations.
enum class WaitingScope : std::uint8_t { Undeferred, Job, Operation };

/// These nest. The first runs the statements that wait.
void enterScope(WaitingScope scope);
void leaveScope(WaitingScope scope) noexcept;

}  // namespace latjit::detail
