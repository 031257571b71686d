#include "codegen/lowering/halo_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "codegen/lowering/lower.h"

namespace latjit::detail {
namespace {

/// Gives equal values, up to their sign, one slot, and none to values that are never used.
void assignSlots(Halo& halo, const Trace& trace, const TracedWords& words, int wordCount) {
  halo.words.resize(wordCount);
  std::map<int, std::pair<int, bool>> firstOfValue;  // its slot, and whether it was negated there
  for (int word = 0; word < wordCount; ++word) {
    if (words.looped) halo.words[word].slot = halo.slots++;
    if (words.looped || !trace.uses(words, word)) continue;
    const ir::Value& value = words.values.begin()->second[word];
    const auto [entry, isNew] = firstOfValue.try_emplace(value.id(), halo.slots, value.negated);
    if (isNew) ++halo.slots;
    halo.words[word] = {entry->second.first, entry->second.second != value.negated};
  }
  if (words.looped) return;
  halo.chunkWords = std::gcd(halo.slots, kChunkBytes / halo.wordBytes);
}

}  // namespace

HaloPlan planHalos(const Program& kernel) {
  Trace trace = traceLowering(kernel);
  HaloPlan plan;
  std::vector<int> phasesBelow(kernel.nodes.size());
  for (int id = 0; id < std::ssize(kernel.nodes); ++id) {
    const Node& node = kernel.nodes[id];
    for (const int operand : node.in) {
      if (operand != kAbsent) phasesBelow[id] = std::max(phasesBelow[id], phasesBelow[operand]);
    }
    if (node.op != Op::Shift) continue;
    const int mu = shiftDirection(node);
    if ((node.imm & kWithinRank) != 0 || mu == kLayerDirection) {
      plan.halos.push_back({id, mu, shiftSign(node), 0, node.batched, storedBytes(node.type.word)});
      plan.halos.back().words.resize(node.type.words());
      continue;
    }
    Halo halo{
        id, mu, shiftSign(node), phasesBelow[id]++, node.batched, storedBytes(node.type.word)};
    const TracedWords& words = trace.shifts[id];
    for (const Offset& at : words.offsets) {
      const Offset from = operandOffset(node, at);
      (isOdd(from) ? halo.fromOtherParity : halo.fromSameParity) = true;
      plan.forwardReach[mu] = std::max(plan.forwardReach[mu], from[mu]);
      plan.backwardReach[mu] = std::max(plan.backwardReach[mu], -from[mu]);
    }
    assignSlots(halo, trace, words, node.type.words());
    if (node.type.looped()) halo.chunkWords = 1;
    plan.halos.push_back(std::move(halo));
  }
  return plan;
}

}  // namespace latjit::detail
