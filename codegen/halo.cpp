#include "codegen/halo.h"

#include <algorithm>
#include <map>
#include <set>

#include "codegen/lower.h"

namespace latjit::detail {
namespace {

/// Gives equal values, up to their sign, one slot, and none to values that are never used.
void assignSlots(Halo& halo, const ShiftTrace& trace, const std::set<int>& live, int wordCount) {
  halo.words.resize(wordCount);
  std::map<int, std::pair<int, bool>> firstOfValue;  // its slot, and whether it was negated there
  for (int word = 0; word < wordCount; ++word) {
    if (trace.looped) {
      halo.words[word].slot = halo.slots++;
      continue;
    }
    const auto isLive = [&](const auto& at) {
      const ir::Value& value = at.second[word];
      return !value.isConstant() && live.contains(value.id());
    };
    if (std::ranges::none_of(trace.words, isLive)) continue;
    const ir::Value& value = trace.words.begin()->second[word];
    const auto [entry, isNew] = firstOfValue.try_emplace(value.id(), halo.slots, value.negated);
    if (isNew) ++halo.slots;
    halo.words[word] = {entry->second.first, entry->second.second != value.negated};
  }
}

}  // namespace

HaloPlan planHalos(const Program& kernel) {
  std::map<int, ShiftTrace> traces;
  const ir::Function function = lowerTracingShifts(kernel, traces);
  std::set<int> live;
  for (const ir::Region& region : function.regions)
    live.insert(region.body.begin(), region.body.end());

  HaloPlan plan;
  std::vector<int> phasesBelow(kernel.nodes.size());
  for (int id = 0; id < std::ssize(kernel.nodes); ++id) {
    const Node& node = kernel.nodes[id];
    for (const int operand : node.in) {
      if (operand != kAbsent) phasesBelow[id] = std::max(phasesBelow[id], phasesBelow[operand]);
    }
    if (node.op != Op::Shift) continue;
    const int mu = shiftDirection(node);
    Halo halo{
        id, mu, shiftSign(node), phasesBelow[id]++, node.batched, storedBytes(node.type.word)};
    const ShiftTrace& trace = traces[id];
    for (const Offset& at : trace.offsets) {
      const Offset from = operandOffset(node, at);
      (isOdd(from) ? halo.fromOtherParity : halo.fromSameParity) = true;
      plan.forwardReach[mu] = std::max(plan.forwardReach[mu], from[mu]);
      plan.backwardReach[mu] = std::max(plan.backwardReach[mu], -from[mu]);
    }
    assignSlots(halo, trace, live, node.type.words());
    plan.halos.push_back(std::move(halo));
  }
  return plan;
}

}  // namespace latjit::detail
