#include "runtime/graph/run_window.h"

#include <algorithm>

#include "runtime/graph/single_statements.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {
namespace {

struct Vote {
  std::uint64_t leastKey = 0;
  std::uint64_t mostKey = UINT64_MAX;
  std::int64_t fewestCollectives;
};

Vote countVotes(const Lattice& lattice, Vote vote) {
  lattice.communicator().mergeOnAll(&vote, 1, sizeof vote, [](void* into, const void* from) {
    auto& all = *static_cast<Vote*>(into);
    const auto& one = *static_cast<const Vote*>(from);
    all = {std::min(all.leastKey, one.leastKey), std::max(all.mostKey, one.mostKey),
           std::min(all.fewestCollectives, one.fewestCollectives)};
  });
  return vote;
}

}  // namespace

void runWindow(Lattice& lattice, BoundProgram& window) {
  Executor& executor = lattice.executor();
  const bool isNew = executor.isNewWindow(window);
  Kernel* const missing = executor.missingKernel(window);
  if (!isNew && missing == nullptr && !lattice.distributed()) return executor.run(window);

  const SingleStatements singles(lattice, window);
  if (isNew) singles.declare();
  std::int64_t left = singles.collectives();
  Vote vote{.fewestCollectives = left};
  if (missing == nullptr) vote.leastKey = vote.mostKey = keyOf(window.program);
  if (left != 0) vote = countVotes(lattice, vote);
  if (vote.leastKey == vote.mostKey) return executor.run(window);

  std::int64_t agreed = vote.fewestCollectives;
  singles.run([&] {
    if (agreed == 0) agreed = countVotes(lattice, {.fewestCollectives = left}).fewestCollectives;
    --agreed;
    --left;
  });
  if (missing != nullptr && isNew) missing->warnOfDetour(lattice.target());
}

}  // namespace latjit::detail
