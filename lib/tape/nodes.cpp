#include "nodes.h"

#include <algorithm>

namespace latjit::detail::tape {

Nodes::Nodes(const Ref& root, Shifts shifts) {
  constexpr std::size_t kUsualSize = 32;
  const std::uint64_t visit = newVisit();
  std::vector<std::pair<Term*, Operands>> path;  // with the operands that are listed so far
  path.reserve(kUsualSize);
  terms_.reserve(kUsualSize);
  operands_.reserve(kUsualSize);
  path.emplace_back(root.get(), Operands{});
  while (!path.empty()) {
    auto& [node, listed] = path.back();
    const bool leaf = node->op == Op::Shift && shifts == Shifts::AreLeaves;
    Term* const operand = leaf || listed.count == 3 ? nullptr : node->in[listed.count];
    if (operand == nullptr) {
      node->visit = visit;
      node->index = size();
      terms_.push_back(node);
      operands_.push_back(listed);
      path.pop_back();
    } else if (operand->visit == visit) {
      listed.places[listed.count++] = operand->index;
    } else {
      path.emplace_back(operand, Operands{});
    }
  }
}

bool Nodes::anyOperand(int place, const Marks& marks) const {
  return std::ranges::any_of(operands(place), [&](int operand) { return marks[operand]; });
}

std::array<Ref, 3> Nodes::imagesOfOperands(int place, const std::vector<Ref>& images) const {
  std::array<Ref, 3> found;
  std::ranges::transform(operands(place), found.begin(),
                         [&](int operand) { return images[operand]; });
  return found;
}

}  // namespace latjit::detail::tape
