// Reading and rewriting formulas.
#include <latjit/detail/host_tensor.h>
#include <latjit/detail/rewriting.h>

#include <memory_resource>
#include <unordered_map>

#include "runtime/graph/terms.h"

namespace latjit::detail {
namespace {

Ref imageUnder(const RewriteRule& rule, Term* node, std::pmr::unordered_map<Term*, Ref>& known) {
  if (const auto found = known.find(node); found != known.end()) return found->second;
  std::array<Ref, 3> operands;
  for (int k = 0; k < 3 && (node->op >= Op::Shift || node->relates) && node->in[k] != nullptr; ++k)
    operands[k] = imageUnder(rule, node->in[k], known);
  return known[node] = rule(Ref(node), operands);
}

}  // namespace

Op opOf(const Ref& node) noexcept { return node.get()->op; }
SiteType typeOfNode(const Ref& node) noexcept { return node.get()->type; }
int immOf(const Ref& node) noexcept { return node.get()->imm; }
Ref operandOf(const Ref& node, int k) noexcept { return Ref(node.get()->in[k]); }

Ref newFields(SiteType type, int members, const Geometry& geometry, const Selection& held) {
  if (members == 0) return newField(type, geometry, held);
  Ref batch = newBatch(type, members, held);
  for (const Ref& member : membersOf(batch)) asField(member).lattice = geometry.lattice();
  return batch;
}

Ref rewritten(const Ref& formula, const RewriteRule& rule) {
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<Term*, Ref> known(&arena);
  return imageUnder(rule, formula.get(), known);
}

Ref withOperands(const Ref& node, const std::array<Ref, 3>& operands) {
  if (operands[0].get() == nullptr) return node;
  return apply(opOf(node), typeOfNode(node), immOf(node), operands[0], operands[1], operands[2]);
}

Ref leafInWord(const Ref& leaf, Word word) {
  const SiteType given = typeOfNode(leaf);
  const SiteType type = given.withWord(word);
  if (opOf(leaf) == Op::Zero) return apply(Op::Zero, type, 0);
  if (opOf(leaf) != Op::Scalar || isBatch(leaf)) return apply(Op::Convert, type, 0, leaf);
  std::vector<double> words(type.words());
  evaluateOnHost(Op::Convert, 0, type, words.data(),
                 {{given, static_cast<ValueTerm*>(leaf.get())->data()}});
  return hostValue(type, words.data());
}

}  // namespace latjit::detail
