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
  if (part == Part::Faces || part == Part::Boundary) halos_ = planHalos(kernel).halos;
}

Value Messages::start(int index, bool incoming) const {
  const auto either = [&](std::size_t send, std::size_t receive, Type type) {
    return walk_.frame(arguments_.halo(index) + (incoming ? receive : send), type);
  };
  const Value turns = walk_.frame(arguments_.bytes + offsetof(HaloFrame, turns), Type::Pointer);
  const std::int64_t which =
      incoming ? offsetof(MessageTurns, receive) : offsetof(MessageTurns, send);
  const Value turn = walk_.builder().gather(Type::I32, {turns, which}, ir::i32(0));
  const Value step =
      either(offsetof(HaloArgument, sendStep), offsetof(HaloArgument, receiveStep), Type::I32);
  return walk_.builder().advance(
      either(offsetof(HaloArgument, send), offsetof(HaloArgument, receive), Type::Pointer),
      convert(turn, Type::I64) * convert(step, Type::I64));
}

void Messages::send(int index, Value member, Value firstBlock,
                    const std::vector<Value>& words) const {
  const Halo& halo = halos_[index];
  const Node& node = kernel_.nodes[halo.node];
  ir::Builder& builder = walk_.builder();
  const Value site = builder.advance(
      start(index, false),
      walk_.placeInMessage(halo, arguments_.halo(index), member, {}, ir::boolean(true)));
  builder.when(walk_.active(), [&] {
    std::vector<Value> chunk;
    for (int i = 0, slotsSent = 0; i < std::ssize(words); ++i) {
      const Value slot = slotOf(halo, firstBlock * node.type.blockWords() + i).first;
      if (slot.isConstant() && slot.bits != slotsSent) continue;  // unused, or a repeat
      ++slotsSent;
      chunk.push_back(convert(words[i], storedType(node.type.word)));
      if (std::ssize(chunk) < walk_.chunkWords(halo)) continue;
      builder.storeLanes(walk_.slotAddress(halo, site, slot - (walk_.chunkWords(halo) - 1)), chunk,
                         walk_.edgeLanes(halo.direction, -halo.sign));
      chunk.clear();
    }
  });
}

void Messages::receive(int node, Value member, const Offset& at, Value firstWord,
                       std::vector<Value>& words) const {
  const auto found = std::ranges::find(halos_, node, &Halo::node);
  if (found == halos_.end() || found->slots == 0) return;
  const Halo& halo = *found;
  const int index = static_cast<int>(found - halos_.begin());
  ir::Builder& builder = walk_.builder();
  const Value outside = walk_.leavesRank(halo, arguments_.bytes, at);
  const Type type = storedType(kernel_.nodes[halo.node].type.word);
  const int width = walk_.chunkWords(halo);
  // Chunks are loaded apart from the words that they replace, so that they need not wait for those.
  // A site that wants none reads the message's first.
  const Value site = builder.advance(start(index, true),
                                     walk_.placeInMessage(halo, arguments_.halo(index), member, at,
                                                          width > 1 ? outside : ir::boolean(true)));
  for (int i = 0; i < std::ssize(words); ++i) {
    const auto [slot, negated] = slotOf(halo, firstWord + i);
    if (slot.isConstant() && slot.bits == kAbsent) continue;
    const Value own = convert(words[i], type);
    if (width == 1) {
      words[i] = builder.ghost(own, outside, walk_.slotAddress(halo, site, slot),
                               walk_.edgeLanes(halo.direction, halo.sign), negated);
      continue;
    }
    const int inChunk = static_cast<int>(slot.bits) % width;
    const Value sent = builder.load(type, walk_.slotAddress(halo, site, slot - inChunk), width,
                                    inChunk, true, ir::kNone);
    words[i] = select(outside, negated ? -sent : sent, own);
  }
}

}  // namespace latjit::detail
