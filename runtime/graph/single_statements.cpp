#include "runtime/graph/single_statements.h"

#include <algorithm>

#include "runtime/graph/statement_block.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {

SingleStatements::SingleStatements(Lattice& lattice, const BoundProgram& window)
    : lattice_(lattice), window_(window) {
  const auto crossesRanks = [&](const Node& node) {
    return node.op == Op::Shift && (node.imm & kWithinRank) == 0 &&
           shiftDirection(node) < std::ssize(lattice.grid) &&
           lattice.split[shiftDirection(node)] != 0;
  };
  const auto reducesOverRanks = [&](const Statement& statement) {
    return statement.action != Action::Assign &&
           static_cast<const ReductionTerm*>(window.reductions[statement.target].get())->overRanks;
  };
  int first = 0;
  for (const Statement& statement : window.program.statements) {
    const int end = std::max({statement.root, statement.guard, statement.groups}) + 1;
    const std::span nodes = std::span(window.program.nodes).subspan(first, end - first);
    singles_.push_back({first, nodes,
                        lattice.distributed() && (reducesOverRanks(statement) ||
                                                  std::ranges::any_of(nodes, crossesRanks))});
    first = end;
  }
}

std::int64_t SingleStatements::collectives() const {
  return std::ranges::count(singles_, true, &Single::collective);
}

/// Which copies share a slot depends on where the window began. So each plain field that the
/// statement reads gets a slot of its own, and every rank and every run has the same program.
BoundProgram SingleStatements::onItsOwn(std::size_t number) const {
  const Single& one = singles_[number];
  BoundProgram alone;
  alone.waited = window_.waited;
  alone.batchSize = window_.batchSize;
  alone.active = window_.active;
  if (number < window_.callSites.size()) alone.callSites = {window_.callSites[number]};
  const auto slotIn = [](std::vector<Ref>& slots, const Ref& operand) {
    const auto slot = std::ranges::find(slots, operand.get(), &Ref::get) - slots.begin();
    if (slot == std::ssize(slots)) slots.push_back(operand);
    return static_cast<int>(slot);
  };
  const auto renumber = [&](int& id) { id -= id == kAbsent ? 0 : one.firstNode; };
  for (Node node : one.nodes) {
    std::ranges::for_each(node.in, renumber);
    if (node.op == Op::Scalar) node.imm = slotIn(alone.scalars, window_.scalars[node.imm]);
    if (hasFieldSlot(node.op)) {
      Ref field = window_.fields[node.imm];
      if (node.op == Op::Field && !node.batched && asField(field).entries == 0 &&
          std::ranges::count(alone.fields, field.get(), &Ref::get) != 0) {
        const FieldTerm& shared = asField(field);
        field = fieldLike(shared);
        asField(field).buffer = shared.buffer;
      }
      node.imm = slotIn(alone.fields, field);
    }
    alone.program.nodes.push_back(node);
  }
  Statement statement = window_.program.statements[number];
  for (int* id : {&statement.root, &statement.guard, &statement.groups}) renumber(*id);
  statement.transient = false;
  statement.target = statement.action == Action::Assign
                         ? slotIn(alone.fields, window_.fields[statement.target])
                         : slotIn(alone.reductions, window_.reductions[statement.target]);
  alone.program.statements.push_back(statement);
  alone.dead.resize(alone.fields.size());
  return alone;
}

std::vector<std::vector<int>> SingleStatements::lastUses() const {
  std::vector<std::vector<int>> last(singles_.size());
  std::vector<bool> usedLater(window_.fields.size());
  for (auto i = std::ssize(singles_) - 1; i >= 0; --i) {
    const auto use = [&](int slot) {
      if (!usedLater[slot]) last[i].push_back(slot);
      usedLater[slot] = true;
    };
    for (const Node& node : singles_[i].nodes) {
      if (hasFieldSlot(node.op)) use(node.imm);
    }
    const Statement& statement = window_.program.statements[i];
    if (statement.action == Action::Assign) use(statement.target);
  }
  return last;
}

void SingleStatements::declare() const {
  for (std::size_t i = 0; i < singles_.size(); ++i)
    lattice_.executor().declareKernels(onItsOwn(i).program);
}

void SingleStatements::run(const std::function<void()>& beforeCollective) const {
  const std::vector<std::vector<int>> last = lastUses();
  for (std::size_t i = 0; i < singles_.size(); ++i) {
    if (singles_[i].collective) beforeCollective();
    BoundProgram alone = onItsOwn(i);
    lattice_.executor().run(alone);
    for (const int slot : last[i]) {
      if (window_.dead[slot]) releaseMemory(window_.fields[slot]);
    }
  }
}

}  // namespace latjit::detail
