#include "script.h"

#include <algorithm>
#include <list>

namespace latjit::detail::tape {
namespace {

/// An action whose host values change makes a new script each time.
constexpr std::size_t kMostScripts = 64;

struct KnownScripts {
  std::list<std::pair<std::string, std::shared_ptr<Script>>> latestFirst;
  std::int64_t derived = 0;
};

KnownScripts& knownScripts() {
  static auto* const instance = new KnownScripts;
  return *instance;
}

}  // namespace

Script::Script(Derivation derivation)
    : gradients_(std::move(derivation.gradients)), slots_(derivation.slots) {
  std::vector<std::vector<Instruction>> parts(1);
  for (Instruction& instruction : derivation.instructions) {
    if (instruction.kind == Instruction::Kind::Cut) {
      parts.emplace_back();
    } else {
      parts.back().push_back(std::move(instruction));
    }
  }
  addSlots(inputs_, gradients_);
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!part->empty()) stretches_.emplace_back(std::move(*part), inputs_);
  }
  std::ranges::reverse(stretches_);
}

Refs Script::run(Frame frame) {
  Refs slots(slots_);
  for (const int input : inputs_) slots[input] = frame.slots[input];
  frame.slots = std::move(slots);
  for (Stretch& stretch : stretches_) stretch.run(frame);
  Refs gradients;
  for (const FlatFormula& gradient : gradients_) gradients.push_back(frame.formula(gradient));
  return gradients;
}

std::shared_ptr<Script> scriptFor(Steps& steps) {
  auto& [scripts, derived] = knownScripts();
  const Description description = steps.description();
  const auto known = std::ranges::find_if(
      scripts, [&](const auto& entry) { return entry.first == description.bytes(); });
  if (known != scripts.end()) {
    scripts.splice(scripts.begin(), scripts, known);
    return known->second;
  }
  auto script = std::make_shared<Script>(reverse(steps));
  ++derived;
  if (scripts.size() == kMostScripts) scripts.pop_back();
  scripts.emplace_front(description.bytes(), script);
  return script;
}

std::int64_t scriptsDerived() { return knownScripts().derived; }
void forgetScripts() { knownScripts().latestFirst.clear(); }

}  // namespace latjit::detail::tape
