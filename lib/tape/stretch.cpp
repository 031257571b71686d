#include "stretch.h"

#include <algorithm>
#include <ranges>

#include "runtime/graph/leaves.h"
#include "runtime/graph/term.h"

namespace latjit::detail::tape {

void addSlots(std::set<int>& slots, const std::vector<FlatFormula>& formulas) {
  for (const FlatFormula& formula : formulas) {
    for (const Node& node : formula.nodes) {
      if (node.op == Op::Field) slots.insert(node.imm);
    }
  }
}

Stretch::Stretch(std::vector<Instruction> instructions, std::set<int>& live)
    : instructions_(std::move(instructions)) {
  const std::set<int> liveAtEnd = live;
  std::set<int> awaited = live;
  for (int i = static_cast<int>(instructions_.size()) - 1; i >= 0; --i) {
    Instruction& instruction = instructions_[i];
    std::set<int> read(instruction.inputs.begin(), instruction.inputs.end());
    addSlots(read, instruction.formulas);
    std::set<int> used = read;
    used.insert(instruction.results.begin(), instruction.results.end());
    std::ranges::set_difference(used, live, std::back_inserter(instruction.lastUses));
    for (const int result : instruction.results) {
      if (awaited.erase(result) != 0) outputs_.push_back(i);
      live.erase(result);
      inputs_.erase(result);
    }
    live.insert(read.begin(), read.end());
    inputs_.merge(read);
  }
  std::ranges::set_difference(inputs_, liveAtEnd, std::back_inserter(emptied_));
}

/// A rule may read on the host. A trace would keep a subset, or a relation between geometries, as
/// it is now; a coordinate belongs to its geometry.
bool Stretch::isTraceable(const Frame& frame) const {
  const auto onlyAssigns = [](const Instruction& instruction) {
    return instruction.kind == Instruction::Kind::Assign && instruction.subset <= kBothParities;
  };
  const auto isPlaced = [&](int slot) {
    const Term& leaf = *frame.slots[slot].get();
    return (leaf.op == Op::Field || leaf.op == Op::Coordinate) && placeOf(leaf);
  };
  return std::ranges::all_of(instructions_, onlyAssigns) && std::ranges::all_of(inputs_, isPlaced);
}

Refs Stretch::argumentsIn(const Frame& frame) const {
  Refs arguments;
  for (const int slot : inputs_) {
    if (opOf(frame.slots[slot]) == Op::Field) arguments.push_back(frame.slots[slot]);
  }
  for (const int maker : outputs_) arguments.push_back(frame.targetOf(instructions_[maker]));
  return arguments;
}

TracedFunction Stretch::traced(const Frame& frame, const Refs& arguments) const {
  const auto body = [&](const Refs& formals, const Refs& /*scalars*/) {
    Frame inner{.slots = Refs(frame.slots.size()), .geometries = frame.geometries};
    auto formal = formals.begin();
    for (const int slot : inputs_)
      inner.slots[slot] = opOf(frame.slots[slot]) == Op::Field ? *formal++ : frame.slots[slot];
    for (const Instruction& instruction : instructions_) inner.run(instruction);
    for (const int maker : outputs_)
      assignField(*formal++, inner.slots[instructions_[maker].results[0]]);
  };
  return {arguments, {}, body, TracedFunction::Memory::Returned};
}

void Stretch::run(Frame& frame) {
  if (!isTraceable(frame)) {
    return fuse([&] {
      for (const Instruction& instruction : instructions_) frame.run(instruction);
    });
  }
  const Refs arguments = argumentsIn(frame);
  if (!function_ || geometries_ != frame.geometries || !function_->accepts(arguments)) {
    function_ = traced(frame, arguments);
    geometries_ = frame.geometries;
  }
  (*function_)(arguments, {});
  for (const int slot : emptied_) frame.slots[slot] = {};
  auto output = arguments.end() - std::ssize(outputs_);
  for (const int maker : outputs_) frame.slots[instructions_[maker].results[0]] = *output++;
}

}  // namespace latjit::detail::tape
