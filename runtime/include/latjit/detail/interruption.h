// Lets a host language stop long work, which always reads sums as it goes.
#pragma once

namespace latjit::detail {

/// It is called before the host reads a result, outside the runtime's turns, and may throw.
void setInterruptionCheck(void (*check)());
void checkInterruption();

}  // namespace latjit::detail
