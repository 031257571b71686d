#include "su2.h"

namespace latjit::detail {

RealExpr Quaternion::length() const { return sqrt(localNorm2(a) + localNorm2(b)); }

Quaternion Quaternion::operator*(const Quaternion& right) const {
  return {a * right.a - b * conj(right.b), a * right.b + b * conj(right.a)};
}

Quaternion quaternionPart(const AnyExpr& w, int subgroup) {
  const auto [i, j] = GaugeGroup::of(w).subgroups()[subgroup];
  return {formulaOf<LatticeComplex>(peekColor(w, i, i) + conj(peekColor(w, j, j))),
          formulaOf<LatticeComplex>(peekColor(w, i, j) - conj(peekColor(w, j, i)))};
}

Quaternion maximiser(const AnyExpr& w, int subgroup) {
  constexpr double kNoDirectionBelow = 1e-10;
  const Quaternion part = quaternionPart(w, subgroup);
  const RealExpr length = part.length();
  const auto vanishes = length <= kNoDirectionBelow;
  const auto scale = 1 / length;
  return {where(vanishes, 1, scale * conj(part.a)), where(vanishes, 0, -scale * part.b)};
}

AnyExpr embedded(const Quaternion& q, int subgroup, const GaugeGroup& group) {
  const auto [i, j] = group.subgroups()[subgroup];
  // The compiler folds the zeros off the diagonal of a converted scalar.
  AnyExpr matrix(converted(nodeAs<AnySite>(1.0), group.linkType()));
  pokeColor(matrix, q.a, i, i);
  pokeColor(matrix, q.b, i, j);
  pokeColor(matrix, -conj(q.b), j, i);
  pokeColor(matrix, conj(q.a), j, j);
  return matrix;
}

AnyExpr sweepSubgroups(const AnyExpr& x, const AnyExpr& k,
                       const std::function<Quaternion(const Quaternion&)>& step) {
  AnyExpr result = x;
  const GaugeGroup group = GaugeGroup::of(x);
  for (int subgroup = 0; subgroup < std::ssize(group.subgroups()); ++subgroup) {
    result = embedded(step(maximiser(result * k, subgroup)), subgroup, group) * result;
  }
  return result;
}

}  // namespace latjit::detail
