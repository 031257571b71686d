#include "pattern.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

namespace latjit::detail {

Pattern::Pattern(const Ref& formula, const std::vector<Ref>& variables) {
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<const Term*, int> places(&arena);
  for (std::size_t i = 0; i < variables.size(); ++i)
    places[variables[i].get()] = static_cast<int>(i);
  const auto add = [&](const Step& step) {
    steps_.push_back(step);
    return static_cast<int>(variables.size() + steps_.size()) - 1;
  };
  const auto placeOf = [&](const Ref& node) {
    const auto known = places.find(node.get());
    return known != places.end() ? known->second : add({node});
  };
  rewritten(formula, [&](const Ref& node, const std::array<Ref, 3>& operands) {
    const SiteType type = typeOfNode(node);
    const Codec codec = opOf(node) == Op::Field ? codecOf(node) : Codec();
    for (const int part : {static_cast<int>(opOf(node)), immOf(node), type.bytes(), type.words(),
                           static_cast<int>(codec.packing), static_cast<int>(codec.sixteenBits)})
      shape_ = mixed(shape_, part);
    if (std::ranges::none_of(operands, [&](const Ref& x) { return places.contains(x.get()); }))
      return node;
    Step step{node};
    for (int k = 0; k < 3 && operands[k].get() != nullptr; ++k)
      step.operands[k] = placeOf(operands[k]);
    places[node.get()] = add(step);
    return node;
  });
  root_ = placeOf(formula);
}

Ref Pattern::operator()(std::vector<Ref> values) const {
  values.reserve(values.size() + steps_.size());
  const Ref none;
  for (const auto& [node, operands] : steps_) {
    const auto at = [&](int place) -> const Ref& { return place < 0 ? none : values[place]; };
    values.push_back(operands[0] < 0 ? node
                                     : apply(opOf(node), typeOfNode(node), immOf(node),
                                             at(operands[0]), at(operands[1]), at(operands[2])));
  }
  return values[root_];
}

}  // namespace latjit::detail
