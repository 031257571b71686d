#include "runtime/graph/traced_blocks.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace latjit::detail {

void TracedBlocks::settle() {
  std::unordered_map<const Term*, int> blocksOf;
  for (const StatementBlock& block : blocks) {
    for (const StatementBlock::Name& name : block.names()) ++blocksOf[name.field.get()];
  }
  // Any other field may carry its value from one call to the next.
  const auto isLocal = [&](const Ref& field, int references) {
    return asField(field).trace == serial && field.get()->owners() == references;
  };
  std::unordered_set<const Term*> usedLater;
  const auto isLive = [&](const Ref& field) {
    if (usedLater.contains(field.get())) return true;
    const int references = blocksOf.at(field.get());
    if (!isBatch(field)) return !isLocal(field, references);
    return field.get()->owners() != references ||
           !std::ranges::all_of(membersOf(field), [&](const Ref& one) { return isLocal(one, 1); });
  };
  for (StatementBlock& block : blocks | std::views::reverse) {
    block.markLive(isLive);
    for (const StatementBlock::Name& name : block.names()) usedLater.insert(name.field.get());
  }
  for (StatementBlock& block : blocks) {
    block.settle();
    block.bound.recorded = memory == TracedFunction::Memory::Kept;
  }
}

}  // namespace latjit::detail
