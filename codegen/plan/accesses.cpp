#include "codegen/plan/accesses.h"

#include <set>

namespace latjit::detail {

std::vector<Access> accessesOf(const std::vector<Node>& nodes, const Statement& statement) {
  constexpr Offset kAnyEntry{2};  // a table is read as if at some other site
  std::set<Access> accesses;
  std::set<Access> seen;  // with nodes in place of fields
  std::vector<Access> pending;
  for (const int id : {statement.root, statement.guard, statement.groups})
    pending.push_back({id, {}, false});
  while (!pending.empty()) {
    const Access visit = pending.back();
    pending.pop_back();
    const auto [id, at, shifted, related, lookedUp] = visit;
    if (id == kAbsent || !seen.insert(visit).second) continue;
    const Node& node = nodes[id];
    if (node.op == Op::Field || node.op == Op::Total)
      accesses.insert({node.imm, at, shifted, related});
    if (node.op == Op::Lookup)
      accesses.insert({.field = node.imm, .offset = kAnyEntry, .shifted = false, .lookedUp = true});
    if (loadsNeighbour(nodes, node)) pending.push_back({node.in[0], inOtherLayer(at), true});
    const bool moves = shifted || node.op == Op::Shift || node.op == Op::Band;
    for (const int operand : node.in) {
      pending.push_back(joinsGeometries(node.op) && node.op != Op::LiftLayers
                            ? Access{operand, {}, false, static_cast<Parities>(node.imm)}
                            : Access{operand, operandOffset(node, at), moves, related});
    }
  }
  return {accesses.begin(), accesses.end()};
}

}  // namespace latjit::detail
