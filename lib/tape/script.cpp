#include "script.h"

#include <algorithm>
#include <list>
#include <ranges>

#include "reverse.h"

namespace latjit::detail::tape {
namespace {

/// An action whose host values change makes a new script each time.
constexpr std::size_t kMostScripts = 64;

struct KnownScripts {
  std::list<std::pair<std::string, std::shared_ptr<const Script>>> latestFirst;
  std::int64_t derived = 0;
};

KnownScripts& knownScripts() {
  static auto* const instance = new KnownScripts;
  return *instance;
}

void addSlots(std::set<int>& slots, const std::vector<FlatFormula>& formulas) {
  for (const FlatFormula& formula : formulas) {
    for (const Node& node : formula.nodes) {
      if (node.op == Op::Field) slots.insert(node.imm);
    }
  }
}

void findLastUses(Script& script) {
  std::set<int> readLater;
  addSlots(readLater, script.gradients);
  for (Instruction& instruction : script.instructions | std::views::reverse) {
    std::set<int> read(instruction.inputs.begin(), instruction.inputs.end());
    addSlots(read, instruction.formulas);
    std::set<int> used = read;
    used.insert(instruction.results.begin(), instruction.results.end());
    std::ranges::set_difference(used, readLater, std::back_inserter(instruction.lastUses));
    for (const int result : instruction.results) readLater.erase(result);
    readLater.merge(read);
  }
  for (int slot = 0; slot < static_cast<int>(script.slots); ++slot) {
    if (!readLater.contains(slot)) script.unusedSlots.push_back(slot);
  }
}

}  // namespace

std::shared_ptr<const Script> scriptFor(Steps& steps) {
  auto& [scripts, derived] = knownScripts();
  const Description description = steps.description();
  const auto known = std::ranges::find_if(
      scripts, [&](const auto& entry) { return entry.first == description.bytes(); });
  if (known != scripts.end()) {
    scripts.splice(scripts.begin(), scripts, known);
    return known->second;
  }
  Script script = reverse(steps);
  findLastUses(script);
  ++derived;
  if (scripts.size() == kMostScripts) scripts.pop_back();
  return scripts.emplace_front(description.bytes(), std::make_shared<Script>(std::move(script)))
      .second;
}

Refs runScript(const Script& script, Frame frame) {
  frame.slots.resize(script.slots);
  for (const int slot : script.unusedSlots) frame.slots[slot] = {};
  fuse([&] {
    for (const Instruction& instruction : script.instructions) frame.run(instruction);
  });
  Refs gradients;
  for (const FlatFormula& gradient : script.gradients) gradients.push_back(frame.formula(gradient));
  return gradients;
}

std::int64_t scriptsDerived() { return knownScripts().derived; }
void forgetScripts() { knownScripts().latestFirst.clear(); }

}  // namespace latjit::detail::tape
