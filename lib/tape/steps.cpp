#include "steps.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "rules.h"

namespace latjit::detail::tape {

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

Step Steps::stepFor(const Ref& formula, const Selection& sites, const Geometry& geometry) {
  const Sites range = sitesOf(sites, *geometry.lattice());
  Step step{.formula = formula, .parities = paritiesOf(range)};
  step.instruction.geometry = numbering.numberOf(geometry);
  step.instruction.subset = numbering.numberOf(sites);
  step.instruction.formulas.push_back(numbering.flat(formula));
  if (range == Sites::Masked || sites.partition == Partition::Custom) {
    step.guard = guardOf(sites, geometry);
    step.flatGuard = numbering.flat(step.guard);
  }
  return step;
}

void Steps::append(Step step) {
  const auto read = [&](const Term* node) {
    if (numberOf(node) != kAbsent) step.reads.push_back(numberOf(node));
  };
  for (const Ref& input : step.inputs) {
    read(input.get());
    step.instruction.inputs.push_back(numbering.slotOf(input));
  }
  for (const int input : step.reads) steps_[input].needed |= step.hasRule();
  if (step.formula.get() != nullptr) {
    const Nodes nodes(step.formula, Shifts::AreEntered);
    std::ranges::for_each(nodes, read);
    markNeededValues(nodes);
  }
  for (const Ref& result : step.results) {
    numbers_[result.get()] = size();
    step.instruction.results.push_back(numbering.slotOf(result));
  }
  steps_.push_back(std::move(step));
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
        for (int step = number; joins(step); ++step) perform(steps_[step].instruction);
      });
    }
    if (!joins(number)) perform(steps_[number].instruction);
    steps_[number].computed = true;
    for (const int input : steps_[number].reads) {
      const auto entry = readers.find(input);
      if (entry == readers.end() || --entry->second > 0) continue;
      if (!keeps(steps_[input]) && !alsoKept.contains(input)) drop(input);
    }
  }
}

void Steps::computeApart(int begin, int end) {
  Refs versions;
  for (int number = begin; number < end; ++number) {
    const Step& step = steps_[number];
    if (step.needed) versions.insert(versions.end(), step.results.begin(), step.results.end());
  }
  perform({.kind = Instruction::Kind::Cut});
  compute(versions);
  perform({.kind = Instruction::Kind::Cut});
}

void Steps::drop(int number) {
  steps_[number].computed = false;
  if (diverted_ != nullptr) return;  // a script frees each value after its last use
  for (const int slot : steps_[number].instruction.results) numbering.frame.slots[slot] = {};
}

void Steps::perform(const Instruction& instruction) {
  diverted_ != nullptr ? diverted_->push_back(instruction) : numbering.frame.run(instruction);
}

Description Steps::description() const {
  Description all;
  all.add(numbering.description(), steps_.size());
  for (const Step& step : steps_) {
    all.add(step.instruction, step.instruction.results, step.parities, step.flatGuard, step.weight,
            step.active, step.fused, step.computed, step.needed, step.scopeBegin, step.scopeEnd);
  }
  all.add(std::vector(checkpointBegins.begin(), checkpointBegins.end()));
  for (const auto& [end, begin] : largeCheckpoints) all.add(begin, end);
  return all;
}

}  // namespace latjit::detail::tape
