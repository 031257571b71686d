// The cores that this process may use, and where OpenMP's settings put its threads.
#pragma once

#include <sched.h>

#include <optional>

namespace latjit::detail {

/// Within its cpuset and the launcher's binding, even if OpenMP has since bound the first thread.
const cpu_set_t& allowedCores();

/// Lets the calling thread run on all of them.
void useAllowedCores();

/// As OMP_PROC_BIND and OMP_PLACES say, in a team whose worker 0 is the caller. None if unbound.
std::optional<cpu_set_t> coresOfWorker(int worker, int workers);

}  // namespace latjit::detail
