#include "steps.h"

#include <latjit/detail/known_to_fit.h>
#include <latjit/error.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "rules.h"

namespace latjit::detail::tape {
namespace {

void runStep(const Step& step) {
  if (step.rule.function) {
    const Refs results = step.rule.function(step.inputs);
    if (results.size() != step.results.size()) {
      throw Error("the function of a written rule gave another number of fields when called again");
    }
    for (std::size_t i = 0; i < results.size(); ++i) assignField(step.results[i], results[i]);
    return;
  }
  std::optional<KnownToFit> known;
  if (step.knownToFit) known.emplace();
  if (step.previous.get() != nullptr) assignField(step.results[0], step.previous);
  assign(step.results[0], step.formula, step.sites);
}

}  // namespace

Marks activeAmong(const Nodes& nodes, const std::function<bool(const Term* field)>& isActive) {
  Marks active(nodes.size());
  for (int place = 0; place < nodes.size(); ++place) {
    const Term* const base = Leaf(nodes[place]).base;
    const bool depends = base->op == Op::Field ? isActive(base) : nodes.anyOperand(place, active);
    active[place] = depends && passesDerivatives(*nodes[place]);
  }
  return active;
}

Marks Steps::active(const Nodes& nodes) const {
  return activeAmong(nodes, [&](const Term* field) { return isActive(field); });
}

int Steps::append(Step step) {
  const auto read = [&](const Term* node) {
    if (numberOf(node) != kAbsent) step.reads.push_back(numberOf(node));
  };
  read(step.previous.get());
  for (const Ref& input : step.inputs) read(input.get());
  for (const int input : step.reads) steps_[input].needed |= !step.inputs.empty();
  if (step.formula.get() != nullptr) {
    const Nodes nodes(step.formula, Shifts::AreEntered);
    std::ranges::for_each(nodes, read);
    markNeededValues(nodes);
  }
  for (const Ref& result : step.results) numbers_[result.get()] = size();
  steps_.push_back(std::move(step));
  return size() - 1;
}

void Steps::markNeededValues(const Nodes& nodes) {
  const Marks varies = active(nodes);
  Marks needed(nodes.size());
  for (int place = nodes.size() - 1; place >= 0; --place) {
    const Term* const node = nodes[place];
    if (needed[place] && numberOf(node) != kAbsent) steps_[numberOf(node)].needed = true;
    const std::span<const int> operands = nodes.operands(place);
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const bool byRule =
          isBilinear(node->op) ? varies[operands[1 - k]] : varies[place] && !isLinear(node->op);
      if (byRule || needed[place]) needed[operands[k]] = true;
    }
  }
}

int Steps::numberOf(const Term* node) const {
  if (node == nullptr || node->op != Op::Field) return kAbsent;
  const auto entry = numbers_.find(node);
  return entry == numbers_.end() ? kAbsent : entry->second;
}

bool Steps::isActive(const Term* field) const {
  return numberOf(field) != kAbsent && steps_[numberOf(field)].active;
}

bool Steps::keeps(const Step& step) const {
  const bool inScope =
      step.scopeEnd == 0 || (cursor_ >= step.scopeBegin && cursor_ < step.scopeEnd);
  return step.needed && inScope;
}

void Steps::compute(const Refs& formulas, const std::unordered_set<int>& alsoKept) {
  std::map<int, int> readers;  // for each step to run: how many readers still wait for it
  std::vector<int> unexplored;
  const auto want = [&](int number) {
    if (number == kAbsent || steps_[number].computed) return;
    if (++readers[number] == 1) unexplored.push_back(number);
  };
  for (const Ref& formula : formulas) {
    for (const Term* node : Nodes(formula, Shifts::AreEntered)) want(numberOf(node));
  }
  while (!unexplored.empty()) {
    const int number = unexplored.back();
    unexplored.pop_back();
    std::ranges::for_each(steps_[number].reads, want);
    // What shares its kernel, and will be needed soon, costs less now than on its own.
    for (const int beside : {number - 1, number + 1}) {
      const bool joined =
          steps_[number].fused && beside >= 0 && beside < size() && steps_[beside].fused;
      if (joined && keeps(steps_[beside])) want(beside);
    }
  }
  for (const int number : readers | std::views::keys) {
    const auto joins = [&](int step) { return readers.contains(step) && steps_[step].fused; };
    if (joins(number) && !joins(number - 1)) {
      fuse([&] {
        for (int step = number; joins(step); ++step) runStep(steps_[step]);
      });
    }
    if (!joins(number)) runStep(steps_[number]);
    steps_[number].computed = true;
    for (const int input : steps_[number].reads) {
      const auto entry = readers.find(input);
      if (entry == readers.end() || --entry->second > 0) continue;
      if (!keeps(steps_[input]) && !alsoKept.contains(input)) drop(input);
    }
  }
}

void Steps::drop(int number) {
  for (const Ref& version : steps_[number].results) {
    const Ref empty = newField(typeOfNode(version), geometryOf(version), heldSites(version));
    setCodec(empty, codecOf(version));
    swapFields(version, empty);
  }
  steps_[number].computed = false;
}

void Steps::forgetUnused() {
  for (int number = size() - 1; number >= cursor_; --number) {
    Step& step = steps_[number];
    step.normal = {};
    if (std::ranges::none_of(step.results, hasOtherOwners)) {
      for (const Ref& version : step.results) numbers_.erase(version.get());
      step = {};
    } else if (step.computed) {
      step = {.results = step.results, .computed = true};
    }
  }
}

}  // namespace latjit::detail::tape
