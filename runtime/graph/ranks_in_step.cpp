#include "runtime/graph/ranks_in_step.h"

#include <algorithm>
#include <span>

#include "runtime/graph/statement_block.h"
#include "runtime/lattice/lattice.h"
#include "runtime/launch/executor.h"
#include "runtime/memory/field_memory.h"
#include "runtime/ranks/communicator.h"

namespace latjit::detail {
namespace {

struct Vote {
  std::uint64_t leastKey;
  std::uint64_t mostKey;
  std::int64_t fewestCollectives;
};

Vote countVotes(const Lattice& lattice, Vote vote) {
  lattice.communicator().mergeOnAll(&vote, 1, sizeof vote, [](void* into, const void* from) {
    auto& all = *static_cast<Vote*>(into);
    const auto& one = *static_cast<const Vote*>(from);
    all = {std::min(all.leastKey, one.leastKey), std::max(all.mostKey, one.mostKey),
           std::min(all.fewestCollectives, one.fewestCollectives)};
  });
  return vote;
}

struct WindowStatement {
  const Statement& statement;
  int firstNode;
  std::span<const Node> nodes;
  bool collective;
};

std::vector<WindowStatement> statementsOf(const BoundProgram& window, const Lattice& lattice) {
  const Program& program = window.program;
  const auto crossesRanks = [&](const Node& node) {
    return node.op == Op::Shift && (node.imm & kWithinRank) == 0 &&
           shiftDirection(node) < std::ssize(lattice.grid) &&
           lattice.split[shiftDirection(node)] != 0;
  };
  const auto reducesOverRanks = [&](const Statement& statement) {
    return statement.action != Action::Assign &&
           static_cast<const ReductionTerm*>(window.reductions[statement.target].get())->overRanks;
  };
  std::vector<WindowStatement> statements;
  int first = 0;
  for (const Statement& statement : program.statements) {
    const int end = std::max({statement.root, statement.guard, statement.groups}) + 1;
    const std::span nodes = std::span(program.nodes).subspan(first, end - first);
    statements.push_back({statement, first, nodes,
                          reducesOverRanks(statement) || std::ranges::any_of(nodes, crossesRanks)});
    first = end;
  }
  return statements;
}

/// Which copies share a slot depends on where the window began. So each plain field that a
/// collective statement reads gets a slot of its own, and all ranks have one program.
BoundProgram onItsOwn(const WindowStatement& one, const BoundProgram& window) {
  BoundProgram alone;
  alone.waited = window.waited;
  alone.batchSize = window.batchSize;
  alone.active = window.active;
  const auto slotIn = [](std::vector<Ref>& slots, const Ref& operand) {
    const auto slot = std::ranges::find(slots, operand.get(), &Ref::get) - slots.begin();
    if (slot == std::ssize(slots)) slots.push_back(operand);
    return static_cast<int>(slot);
  };
  const auto renumber = [&](int& id) { id -= id == kAbsent ? 0 : one.firstNode; };
  for (Node node : one.nodes) {
    std::ranges::for_each(node.in, renumber);
    if (node.op == Op::Scalar) node.imm = slotIn(alone.scalars, window.scalars[node.imm]);
    if (hasFieldSlot(node.op)) {
      Ref field = window.fields[node.imm];
      if (one.collective && node.op == Op::Field && !node.batched) {
        const FieldTerm& shared = asField(field);
        field = fieldLike(shared);
        asField(field).buffer = shared.buffer;
      }
      node.imm = slotIn(alone.fields, field);
    }
    alone.program.nodes.push_back(node);
  }
  Statement statement = one.statement;
  for (int* id : {&statement.root, &statement.guard, &statement.groups}) renumber(*id);
  statement.transient = false;
  statement.target = statement.action == Action::Assign
                         ? slotIn(alone.fields, window.fields[statement.target])
                         : slotIn(alone.reductions, window.reductions[statement.target]);
  alone.program.statements.push_back(statement);
  alone.dead.resize(alone.fields.size());
  return alone;
}

/// For each statement, the slots that it is the last to use.
std::vector<std::vector<int>> lastUses(const std::vector<WindowStatement>& statements,
                                       std::size_t slots) {
  std::vector<std::vector<int>> last(statements.size());
  std::vector<bool> usedLater(slots);
  for (auto i = std::ssize(statements) - 1; i >= 0; --i) {
    const auto use = [&](int slot) {
      if (!usedLater[slot]) last[i].push_back(slot);
      usedLater[slot] = true;
    };
    for (const Node& node : statements[i].nodes) {
      if (hasFieldSlot(node.op)) use(node.imm);
    }
    if (statements[i].statement.action == Action::Assign) use(statements[i].statement.target);
  }
  return last;
}

}  // namespace

void runInStep(Lattice& lattice, BoundProgram& bound) {
  const std::vector<WindowStatement> statements = statementsOf(bound, lattice);
  std::int64_t left = std::ranges::count(statements, true, &WindowStatement::collective);
  if (left == 0) return lattice.executor().run(bound);
  const std::uint64_t key = keyOf(bound.program);
  const Vote all = countVotes(lattice, {key, key, left});
  if (all.leastKey == all.mostKey) return lattice.executor().run(bound);

  const std::vector<std::vector<int>> last = lastUses(statements, bound.fields.size());
  std::int64_t agreed = all.fewestCollectives;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    if (statements[i].collective) {
      if (agreed == 0) agreed = countVotes(lattice, {0, UINT64_MAX, left}).fewestCollectives;
      --agreed;
      --left;
    }
    BoundProgram alone = onItsOwn(statements[i], bound);
    lattice.executor().run(alone);
    for (const int slot : last[i]) {
      if (bound.dead[slot]) releaseMemory(bound.fields[slot]);
    }
  }
}

}  // namespace latjit::detail
