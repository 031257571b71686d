#include "codegen/plan/program.h"

#include <bit>

namespace latjit::detail {
namespace {

Slot& declare(std::vector<Slot>& slots, int index, SiteType type, bool batched) {
  if (index >= std::ssize(slots)) slots.resize(index + 1);
  slots[index].type = type;
  slots[index].batched = batched;
  return slots[index];
}

}  // namespace

Signature::Signature(const Program& program) {
  for (const Node& node : program.nodes) {
    if (node.op == Op::Field) declare(fields, node.imm, node.type, node.batched).bySite = true;
    if (node.op == Op::Lookup || node.op == Op::Total) declare(fields, node.imm, node.type, false);
    if (hasFieldSlot(node.op)) fields[node.imm].read = true;
    if (node.op == Op::Shift) ++shifts;
    if (node.op == Op::Scalar) declare(scalars, node.imm, node.type, node.batched);
  }
  for (const Statement& statement : program.statements) {
    auto& slots = statement.action == Action::Assign ? fields : reductions;
    const SiteType type = program.nodes[statement.root].type;
    Slot& target = declare(slots, statement.target, type, statement.batched);
    target.written = true;
    target.bySite |= !statement.transient;
  }
}

bool loadsNeighbour(const std::vector<Node>& nodes, const Node& node) {
  if (node.op != Op::Band || nodes[node.in[1]].type.spin.size != 2) return false;
  return nodes[node.in[0]].op == Op::Field || nodes[node.in[0]].op == Op::Decode;
}

bool sweeps(const std::vector<Node>& nodes, const Node& node) {
  return node.op == Op::Band && !loadsNeighbour(nodes, node);
}

int pokedTile(const std::vector<Node>& nodes, const Statement& statement) {
  const auto inside = [&](int id, Op codec) -> const Node& {
    return nodes[nodes[id].op == codec ? nodes[id].in[0] : id];
  };
  const Node& poke = inside(statement.root, Op::Encode);
  if (statement.action != Action::Assign || poke.op != Op::PokeSpin || !poke.type.tiled())
    return kAbsent;
  const Node& kept = inside(poke.in[0], Op::Decode);
  return kept.op == Op::Field && kept.imm == statement.target ? poke.in[2] : kAbsent;
}

bool sharesTiles(const std::vector<Node>& nodes, const Node& node) {
  if (node.op != Op::Mul && node.op != Op::Project && node.op != Op::Expand) return false;
  const Node& matrix = nodes[node.in[0]];
  return node.batched && !matrix.batched && matrix.type.tiled() &&
         (node.op != Op::Mul || !nodes[node.in[1]].type.spin.scalar());
}

bool sumsInStretches(const std::vector<Node>& nodes, const Node& node) {
  if (node.op != Op::Mul && node.op != Op::Project && node.op != Op::Expand) return false;
  const Level summed = nodes[node.in[1]].type.spin;
  return node.type.tiled() && node.type.word == Word::F32 && nodes[node.in[0]].type.tiled() &&
         summed.vector() && summed.size % kRowStretches == 0;
}

std::size_t NodeHash::operator()(const Node& node) const {
  std::size_t hash = 0;
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 3>>(node)) {
    hash = (hash ^ word ^ hash >> 31) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

}  // namespace latjit::detail
