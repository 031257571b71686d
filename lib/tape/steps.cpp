#include "steps.h"

#include <latjit/error.h>

#include <algorithm>
#include <map>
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
  if (step.previous.get() != nullptr) assignField(step.results[0], step.previous);
  assign(step.results[0], step.formula, step.sites);
}

}  // namespace

Selection selectionOf(Parities held) {
  if (held == kBothParities) return {};
  return {Partition::Parity, held - 1, 2};
}

NodeSet activeAmong(const std::vector<Term*>& nodes,
                    const std::function<bool(const Term* field)>& isActive) {
  NodeSet active;
  const auto known = [&](const Term* operand) { return active.contains(operand); };
  for (Term* node : nodes) {
    const Term* const base = Leaf(node).base;
    const bool depends =
        base->op == Op::Field ? isActive(base) : std::ranges::any_of(node->in, known);
    if (depends && passesDerivatives(*node)) active.insert(node);
  }
  return active;
}

int Steps::append(Step step) {
  const auto read = [&](const Term* node) {
    if (numberOf(node) != kAbsent) step.reads.push_back(numberOf(node));
  };
  read(step.previous.get());
  for (const Ref& input : step.inputs) read(input.get());
  for (const int input : step.reads) steps_[input].needed |= !step.inputs.empty();
  if (step.formula.get() != nullptr) {
    std::ranges::for_each(nodesBelow(step.formula.get(), Shifts::AreEntered), read);
    markNeededValues(step.formula);
  }
  for (const Ref& result : step.results) numbers_[result.get()] = size();
  steps_.push_back(std::move(step));
  return size() - 1;
}

void Steps::markNeededValues(const Ref& formula) {
  const std::vector<Term*> nodes = nodesBelow(formula.get(), Shifts::AreEntered);
  const NodeSet active = activeAmong(nodes, [&](const Term* field) { return isActive(field); });
  NodeSet needed;
  for (const Term* node : nodes | std::views::reverse) {
    if (needed.contains(node) && numberOf(node) != kAbsent) steps_[numberOf(node)].needed = true;
    for (int k = 0; k < 3 && node->in[k] != nullptr; ++k) {
      const bool byRule = isBilinear(node->op) ? active.contains(node->in[1 - k])
                                               : active.contains(node) && !isLinear(node->op);
      if (byRule || needed.contains(node)) needed.insert(node->in[k]);
    }
  }
}

int Steps::numberOf(const Term* node) const {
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
    for (const Term* node : nodesBelow(formula.get(), Shifts::AreEntered)) want(numberOf(node));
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
    const FieldTerm& field = asField(version);
    const Ref empty = newField(field.type, geometryOf(version), selectionOf(field.held));
    setCodec(empty, field.codec);
    swapFields(version, empty);
  }
  steps_[number].computed = false;
}

void Steps::forgetUnused() {
  const auto unused = [](const Ref& version) { return version.get()->references == 1; };
  for (int number = size() - 1; number >= cursor_; --number) {
    Step& step = steps_[number];
    step.normal = {};
    if (std::ranges::all_of(step.results, unused)) {
      for (const Ref& version : step.results) numbers_.erase(version.get());
      step = {};
    } else if (step.computed) {
      step = {.results = step.results, .computed = true};
    }
  }
}

}  // namespace latjit::detail::tape
