#include "codegen/lowering/messages.h"

#include <algorithm>

#include "codegen/lowering/halo_plan.h"

namespace latjit::detail {

using ir::Type;
using ir::Value;

namespace {

/// Where a word travels. Inside a spin loop every word has the slot of its own number.
std::pair<Value, bool> slotOf(const Halo& halo, Value word) {
  if (!word.isConstant()) return {word, false};
  return {ir::i32(halo.words[word.bits].slot), halo.words[word.bits].negated};
}

}  // namespace

Messages::Messages(const Program& kernel, SiteWalk& walk, Part part)
    : kernel_(kernel), walk_(walk), arguments_(Signature(kernel)) {
  if (part == Part::Face || part == Part::Boundary) halos_ = planHalos(kernel).halos;
}

void Messages::send(int index, Value firstBlock, const std::vector<Value>& words) const {
  const Halo& halo = halos_[index];
  const int argument = arguments_.halo(index);
  const Value base = walk_.frame(argument + offsetof(HaloArgument, send), Type::Pointer);
  const Node& node = kernel_.nodes[halo.node];
  walk_.builder().when(walk_.active(), [&] {
    for (int i = 0, slotsSent = 0; i < std::ssize(words); ++i) {
      const Value slot = slotOf(halo, firstBlock * node.type.blockWords() + i).first;
      if (slot.isConstant() && slot.bits != slotsSent) continue;  // unused, or a repeat
      walk_.builder().storeLanes(walk_.messageAddress(halo, argument, base, {}, slot),
                                 convert(words[i], storedType(node.type.word)),
                                 walk_.edgeLanes(halo.direction, -halo.sign));
      ++slotsSent;
    }
  });
}

void Messages::receive(int node, const Offset& at, Value firstWord,
                       std::vector<Value>& words) const {
  const auto found = std::ranges::find(halos_, node, &Halo::node);
  if (found == halos_.end() || found->slots == 0) return;
  const Halo& halo = *found;
  const int index = static_cast<int>(found - halos_.begin());
  const int argument = arguments_.halo(index);
  const Value base = walk_.frame(argument + offsetof(HaloArgument, receive), Type::Pointer);
  const Value outside = walk_.leavesRank(halo, arguments_.bytes, at);
  const Type type = storedType(kernel_.nodes[halo.node].type.word);
  for (int i = 0; i < std::ssize(words); ++i) {
    const auto [slot, negated] = slotOf(halo, firstWord + i);
    if (slot.isConstant() && slot.bits == kAbsent) continue;
    const ir::Address address = walk_.messageAddress(halo, argument, base, at, slot);
    words[i] = walk_.builder().ghost(convert(words[i], type), outside, address,
                                     walk_.edgeLanes(halo.direction, halo.sign), negated);
  }
}

}  // namespace latjit::detail
